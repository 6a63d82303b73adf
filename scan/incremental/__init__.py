"""Checking a tree again at the cost of what changed."""
