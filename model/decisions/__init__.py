"""From the network's odds to findings and safe fixes."""
