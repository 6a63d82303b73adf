"""The same as `typomine train`."""

import sys

from typomine.cli import main

if __name__ == "__main__":
    main(["train", *sys.argv[1:]])
