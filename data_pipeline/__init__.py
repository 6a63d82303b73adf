"""Histories and patches as word pairs, and snapshots as clean text."""
