"""Commits and patches as changed hunks."""
