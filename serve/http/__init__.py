"""The HTTP correction server. Needs the `serve` extra."""
