"""Files as comments, docs, strings and code, and those as words with positions."""
