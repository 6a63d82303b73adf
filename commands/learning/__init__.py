"""The commands that make and measure a model."""
