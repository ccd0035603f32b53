name: proctor
description: Runs test suites in any language, and gives a verdict that can be trusted
inputs:
  arguments:
    description: What to pass to proctor, with quotes as in a shell. If empty, it is only installed.
    default: run
  archive:
    description: >-
      The path of proctor's archive for this system. Without one, the action builds proctor, which
      needs a runner with apt.
    default: ""
  working-directory:
    description: Where to run it
    default: "."
runs:
  using: composite
  steps:
    - shell: bash
      run: '"$GITHUB_ACTION_PATH/tools/action.sh"'
      env:
        INPUT_ARGUMENTS: ${{ inputs.arguments }}
        INPUT_ARCHIVE: ${{ inputs.archive }}
        INPUT_FOLDER: ${{ inputs.working-directory }}
