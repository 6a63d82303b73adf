"""The checker, its network, and how that is trained and measured."""
