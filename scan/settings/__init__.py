"""A project's settings: ours, codespell's and typos'."""
