"""What it takes to run a model that was stored in format 1. It has two causal towers, and counts for a gate."""
