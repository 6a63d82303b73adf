"""Changed hunks as typo fixes."""
