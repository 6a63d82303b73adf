"""`python -m typomine`, or `python CHECKOUT` where it is not installed."""

if not __package__:
    import checkout  # noqa: F401

from typomine.cli import main

if __name__ == "__main__":
    main()
