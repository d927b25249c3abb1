# A job for .gitlab-ci.yml. Set the variable GITFAULT_PACKAGE to what pip should install, such as git+URL@TAG.
gitfault:
  image: python:3.13
  needs: []
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    # The Code Quality widget compares with a report from the target branch, and shows nothing without one.
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
    - if: $CI_COMMIT_BRANCH && $CI_COMMIT_REF_PROTECTED == "true"
  variables:
    GIT_DEPTH: "0"
    GITFAULT_CACHE: $CI_PROJECT_DIR/.gitfault-cache
  cache:
    key: gitfault
    paths: [.gitfault-cache]
    when: always
  before_script:
    - pip install --quiet "$GITFAULT_PACKAGE"
  script:
    - |
      # In a merged results pipeline, HEAD also holds what others have merged since. The range ends before that.
      # On a target branch it is empty, so that every warning of a merge request counts as new.
      range="${CI_MERGE_REQUEST_DIFF_BASE_SHA:-HEAD}..${CI_MERGE_REQUEST_SOURCE_BRANCH_SHA:-HEAD}"
      if [ -n "$CI_MERGE_REQUEST_DIFF_BASE_SHA" ]; then
        git fault rank "$range" --format markdown -o gitfault.md
      else
        git fault rank --top 50 --format markdown -o gitfault.md
      fi
      git fault check "$range" --format gitlab -o gitfault.json
  artifacts:
    when: always
    expose_as: Where to review first
    paths: [gitfault.md]
    reports:
      codequality: gitfault.json
