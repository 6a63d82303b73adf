"""Scans of trees: walking, settings, the cache, fixes and reports."""
