name: gitfault
description: Shows which methods of a pull request to review first, and warns of risky changes.
branding: { icon: crosshair, color: orange }

inputs:
  path:
    description: The folder of the checked-out repository.
    default: "."
  top:
    description: How many methods the job's summary lists at most.
    default: "50"
  strict:
    description: Set to true to fail the job on a warning. So does the setting fault.strict.
    default: "false"
  sarif:
    description: "Set to true to send the warnings to code scanning too. The job then needs `security-events: write`."
    default: "false"

# Inputs and branch names reach the scripts through `env` alone, so that none of them can be read as a command.
runs:
  using: composite
  steps:
    - name: Find a Python
      id: python
      uses: actions/setup-python@v6
      with:
        python-version: "3.13"
        update-environment: false # Later steps keep their own Python.

    - name: Install gitfault
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      # With -I, Python imports nothing from the pull request's files.
      run: |
        home=$RUNNER_TEMP/gitfault
        "${PYTHON:-python3}" -I -m venv "$home/venv"
        scripts=$home/venv/bin
        [ -d "$scripts" ] || scripts=$home/venv/Scripts
        "$scripts/python" -I -m pip install --quiet --disable-pip-version-check \
          --constraint "$GITHUB_ACTION_PATH/requirements.lock" "$GITHUB_ACTION_PATH"
        mkdir -p "$home/bin"
        cp "$scripts"/git-fault* "$home/bin/"
        echo "$home/bin" >> "$GITHUB_PATH"

    - name: Fetch the history
      shell: bash
      working-directory: ${{ inputs.path }}
      env:
        HEAD_SHA: ${{ github.event.pull_request.head.sha }}
      run: |
        fetch() {
          git fetch --quiet --no-recurse-submodules "$@" && return
          echo "::error title=gitfault::The history could not be fetched. Give actions/checkout the option fetch-depth: 0."
          exit 1
        }
        if [ "$(git rev-parse --is-shallow-repository)" = true ]; then
          fetch --unshallow --tags origin "$(git rev-parse HEAD)"
        fi
        if [ -n "${GITHUB_BASE_REF:-}" ]; then
          base=refs/remotes/origin/$GITHUB_BASE_REF
          git show-ref --verify --quiet "$base" || fetch origin "+refs/heads/$GITHUB_BASE_REF:$base"
          git cat-file -e "${HEAD_SHA:-HEAD}" 2>/dev/null || fetch origin "$HEAD_SHA"
        fi

    - name: Restore the cache
      id: cache
      uses: actions/cache/restore@v5
      with:
        path: ${{ runner.temp }}/gitfault/cache
        key: gitfault-${{ runner.os }}-${{ github.sha }}
        restore-keys: gitfault-${{ runner.os }}-

    - name: Write the summary and the annotations
      id: review
      shell: bash
      working-directory: ${{ inputs.path }}
      env:
        GITFAULT_CACHE: ${{ runner.temp }}/gitfault/cache
        HEAD_SHA: ${{ github.event.pull_request.head.sha }}
        TOP: ${{ inputs.top }}
        STRICT: ${{ inputs.strict }}
        SARIF: ${{ inputs.sarif }}
      run: |
        for switch in "$STRICT" "$SARIF"; do
          case $switch in
            true | false) ;;
            *) echo "::error title=gitfault::The inputs strict and sarif must be true or false."; exit 2 ;;
          esac
        done
        # Status 1 means warnings under strict. It fails the job only at the end, when all has been written.
        check() {
          status=0
          git fault check "$@" || status=$?
          [ "$status" -le 1 ] || exit "$status"
          [ "$status" -eq 0 ] || echo "failed=true" >> "$GITHUB_OUTPUT"
        }
        if [ -n "${GITHUB_BASE_REF:-}" ]; then
          base=refs/remotes/origin/$GITHUB_BASE_REF
          # The diff shows the lines of the pull request's head, and not those of the trial merge that is checked out.
          range=$base...${HEAD_SHA:-HEAD}
          options=(--format github -o "$RUNNER_TEMP/gitfault-annotations")
          [ "$STRICT" = false ] || options+=(--strict)
          check "$range" "${options[@]}"
          cat "$RUNNER_TEMP/gitfault-annotations"
          {
            if grep -q '^::warning' "$RUNNER_TEMP/gitfault-annotations"; then
              check "$range" --format markdown
              echo
            fi
            git fault rank "$range" --top "$TOP" --format markdown
          } >> "$GITHUB_STEP_SUMMARY"
        else
          base=HEAD # Its empty report is what code scanning compares pull requests with.
          git fault update
          git fault rank --top "$TOP" --format markdown >> "$GITHUB_STEP_SUMMARY"
        fi
        if [ "$SARIF" = true ]; then
          # The upload makes each alert's fingerprint from the checked-out files, so these lines are theirs.
          check "$base...HEAD" --format sarif -o "$RUNNER_TEMP/gitfault.sarif"
        fi

    - name: Save the cache
      if: steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v5
      with:
        path: ${{ runner.temp }}/gitfault/cache
        key: gitfault-${{ runner.os }}-${{ github.sha }}

    - name: Send the warnings to code scanning
      if: inputs.sarif == 'true'
      uses: github/codeql-action/upload-sarif@v4
      with:
        sarif_file: ${{ runner.temp }}/gitfault.sarif
        checkout_path: ${{ github.workspace }}/${{ inputs.path }}
        category: gitfault

    - name: Fail on a warning
      if: steps.review.outputs.failed == 'true'
      shell: bash
      run: |
        echo "::error title=gitfault::This change is risky. Read the methods in the summary, mark them with git fault reviewed, and commit .gitfault/reviewed."
        exit 1
