"""The same as `typomine evaluate`."""

import sys

from typomine.cli import main

if __name__ == "__main__":
    main(["evaluate", *sys.argv[1:]])
