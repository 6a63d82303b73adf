"""The same as `typomine train`."""

import sys

if not __package__:  # run as a script
    import checkout  # noqa: F401

from typomine.cli import main

if __name__ == "__main__":
    main(["train", *sys.argv[1:]])
