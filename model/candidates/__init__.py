"""The corrections worth weighing, and the evidence about each."""
