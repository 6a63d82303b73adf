"""Measuring a model, and its peers, on a harvest."""
