- id: gitfault
  name: gitfault
  description: Warns when a push touches methods that are likely to hold a fault.
  entry: git-fault hook run --pre-commit
  language: python
  stages: [pre-push]
  minimum_pre_commit_version: "3.2.0"
  always_run: true
  pass_filenames: false
  verbose: true # Otherwise the output of a hook that passes is hidden.
