"""The same as `typomine evaluate`."""

import sys

if not __package__:  # run as a script
    import checkout  # noqa: F401

from typomine.cli import main

if __name__ == "__main__":
    main(["evaluate", *sys.argv[1:]])
