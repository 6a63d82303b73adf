"""Telling plain prose, which is safe to change, from text that a program depends on."""
