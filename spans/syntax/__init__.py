"""Where each language keeps its comments, docs and strings."""
