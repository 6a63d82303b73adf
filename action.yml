name: typomine
description: Find typos in comments, docs, strings and identifiers, and show them on the lines of a pull request.
branding:
  icon: check-circle
  color: green

inputs:
  paths:
    description: Files and folders to scan, one a line.
    default: "."
  since:
    description: Report only lines changed since this revision. The checkout needs its history (fetch-depth 0).
    default: ""
  args:
    description: More options for `typomine scan`, separated by white space.
    default: ""

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v7
      with:
        python-version: "3.14"
        update-environment: false
    - name: Install typomine
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        # Outside /opt/hostedtoolcache, as in a container job, this Python cannot find its own library.
        export LD_LIBRARY_PATH="${PYTHON%/bin/*}/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
        "$PYTHON" -I -m venv "$RUNNER_TEMP/typomine"
        "$RUNNER_TEMP/typomine/bin/pip" install --quiet --constraint "$GITHUB_ACTION_PATH/constraints.txt" "$GITHUB_ACTION_PATH"
    - name: Scan
      shell: bash
      # Inputs arrive as variables, so that the shell never reads one as code.
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        SCAN_PATHS: ${{ inputs.paths }}
        SCAN_SINCE: ${{ inputs.since }}
        SCAN_ARGS: ${{ inputs.args }}
      run: |
        export LD_LIBRARY_PATH="${PYTHON%/bin/*}/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
        # In a container job the checkout belongs to another user, and git would refuse to read it.
        count=${GIT_CONFIG_COUNT:-0}
        export GIT_CONFIG_COUNT=$((count + 1)) "GIT_CONFIG_KEY_$count=safe.directory" "GIT_CONFIG_VALUE_$count=$GITHUB_WORKSPACE"
        set -f
        options=(--format github --no-cache ${SCAN_SINCE:+"--since=$SCAN_SINCE"} $SCAN_ARGS)
        IFS=$'\r\n'
        "$RUNNER_TEMP/typomine/bin/typomine" scan "${options[@]}" -- $SCAN_PATHS
