"""What pages call each kind of finding and each kind of span."""

KIND_NAMES = {
    "nonword": "misspelling",
    "realword": "wrong word",
    "missing": "missing word",
    "extra": "extra word",
    "spacing": "spacing",
    "repeat": "repeated word",
}
SPAN_NAMES = {"comment": "a comment", "doc": "prose", "string": "a string", "code": "code"}
