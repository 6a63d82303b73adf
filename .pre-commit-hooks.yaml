- id: typomine
  name: typomine
  description: Find typos in comments, docs, strings and identifiers.
  entry: typomine scan --force-exclude
  args: ["--"] # so that no file name is taken for an option
  language: python
  language_version: python3.14 # onnxruntime has no build for later ones
  types: [text]
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: "3.2.0" # for these names of stages
  require_serial: true # it has workers of its own
- id: typomine-fix
  name: typomine --fix
  description: Correct typos in comments and docs where sure, and report the rest.
  entry: typomine scan --force-exclude --fix
  args: ["--"] # so that no file name is taken for an option
  language: python
  language_version: python3.14 # onnxruntime has no build for later ones
  types: [text]
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: "3.2.0"
  require_serial: true
- id: typomine-commit-msg
  name: typomine (commit message)
  description: Find typos in a commit message.
  entry: typomine scan --commit-message
  args: ["--"]
  language: python
  language_version: python3.14
  stages: [commit-msg]
