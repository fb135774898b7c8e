name: output-economy
description: Hold the output that AI agents read to the merge-base, and upload the report and the results.

inputs:
  args:
    description: More arguments for pytest, quoted as in a POSIX shell.
    default: ""
  python:
    description: >-
      The Python that has your project's dependencies. The plugin is installed there if it is missing.
      By default it is the active one or, if that lacks the plugin, the one in the project's .venv, as uv makes it.
    default: python
  working-directory:
    description: The project's folder.
    default: .
  artifact:
    description: The name of the artifact that holds report.html, report.md and results.json. Empty uploads nothing.
    default: output-economy-${{ github.job }}-${{ strategy.job-index }}

outputs:
  folder:
    description: The folder that holds those three files.
    value: ${{ steps.gate.outputs.folder }}

runs:
  using: composite
  steps:
    - id: gate
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      # Inputs travel in variables, so that the shell never reads them as code.
      env:
        GATE_ARGS: ${{ inputs.args }}
        GATE_PYTHON: ${{ inputs.python }}
      run: '"$GATE_PYTHON" "$GITHUB_ACTION_PATH/run.py"'
    - if: ${{ !cancelled() && inputs.artifact != '' && steps.gate.outputs.folder != '' }}
      uses: actions/upload-artifact@v7
      with:
        name: ${{ inputs.artifact }}
        path: ${{ steps.gate.outputs.folder }}
        if-no-files-found: ignore
