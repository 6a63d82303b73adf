"""Measuring a model and its peers, on the benchmark or on a harvest."""
