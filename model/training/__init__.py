"""Training, export and evaluation. Needs the `train` extra."""
