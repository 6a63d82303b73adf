# Sourced by the other scripts, with $root set to the checkout.

wanted_python=$(tr -d '[:space:]' <"$root/.python-version")

is_wanted_python() {
    [[ $("$1" -c 'import sys; print("%d.%d" % sys.version_info[:2])' 2>/dev/null) == "$wanted_python" ]]
}

# Prints the path of an interpreter of the wanted version: $PYTHON if set, or one on PATH, or one of pyenv's or uv's.
find_python() (
    cd "$root" # where pyenv's shims and uv read .python-version
    local candidate candidates=("python$wanted_python" python3 python "$(uv python find --system 2>/dev/null)")
    [[ -z ${PYTHON:-} ]] || candidates=("$PYTHON")
    for candidate in "${candidates[@]}"; do
        if is_wanted_python "$candidate"; then
            "$candidate" -c 'import sys; print(sys.executable)'
            return
        fi
    done
    echo "typomine needs Python $wanted_python, and ${PYTHON:-the Python on PATH} is another version." >&2
    echo "Install it, for example with 'uv python install $wanted_python' or 'pyenv install $wanted_python'," \
        "or name it with PYTHON=/path/to/python$wanted_python." >&2
    return 1
)

# Makes .venv and installs the checkout into it with the given extras, unless that was done for these requirements.
install_checkout() {
    local extras=$1 python
    local installed="$root/.venv/installed$extras" requirements=("$root"/{.python-version,pyproject.toml,constraints.txt})
    cat "${requirements[@]}" | cmp -s - "$installed" && return
    # A scan's exit status 1 means findings, so a failed install must not end with it.
    if ! is_wanted_python "$root/.venv/bin/python"; then
        python=$(find_python) || exit 2
        "$python" -m venv --clear "$root/.venv" >&2 || exit 2
    fi
    echo "Installing typomine$extras into $root/.venv" >&2
    "$root/.venv/bin/python" -m pip install --quiet --disable-pip-version-check \
        --constraint "$root/constraints.txt" --editable "$root$extras" >&2 || exit 2
    cat "${requirements[@]}" >"$installed"
}
