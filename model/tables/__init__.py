"""Counts of words, phrases and edits, with fast look-ups."""
