"""The network, the evidence it weighs, and the checker that runs it."""
