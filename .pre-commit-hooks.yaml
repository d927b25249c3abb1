- id: gitfault
  name: gitfault
  description: Warns when a push is likely to bring a fault.
  entry: hooks/pre-commit-framework
  language: script
  stages: [pre-push]
  minimum_pre_commit_version: "3.2.0"
  always_run: true
  pass_filenames: false
  verbose: true # Otherwise the output of a hook that passes is hidden.
