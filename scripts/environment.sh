# Sourced by the other scripts, with $root set to the checkout.

# Makes .venv and installs the checkout into it with the given extras, unless that was done for this pyproject.toml.
install_checkout() {
    local extras=$1 python=${PYTHON:-python3}
    local installed="$root/.venv/installed$extras.toml"
    cmp -s "$root/pyproject.toml" "$installed" && return
    if ! "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))'; then
        echo "typomine needs Python 3.11 or later. Name one with PYTHON=/path/to/python." >&2
        exit 2
    fi
    echo "Installing typomine$extras into $root/.venv" >&2
    # A scan's exit status 1 means findings, so a failed install must not end with it.
    "$python" -m venv "$root/.venv" >&2 || exit 2
    "$root/.venv/bin/python" -m pip install --quiet --disable-pip-version-check --editable "$root$extras" >&2 || exit 2
    cp "$root/pyproject.toml" "$installed"
}
