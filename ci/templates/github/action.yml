name: assay
description: Checks CUDA kernels bit for bit, annotates the faulty lines and writes a job summary.

inputs:
  command:
    description: check, prove, build or merge. prove needs the packages clang and llvm.
    default: check
  arguments:
    description: The command's arguments, quoted as for a shell. Nothing in them is expanded.
    default: ""
  package:
    description: >
      A tarball of assay, which needs the package libz3-4 to check anything but a bundle. Without
      one, the action takes assay from the PATH, or else builds it from its own checkout.
    default: ""
  reports:
    description: The folder for report.json, report.xml and report.html.
    default: assay-reports
  shard:
    description: >
      I/N. The step then passes if it wrote shard-I.json, and leaves the verdict to a merge, which
      reads every shard in the reports folder.
    default: ""

outputs:
  status:
    description: The exit status of assay.
    value: ${{ steps.assay.outputs.status }}

runs:
  using: composite
  steps:
    # Inputs travel in the environment, so that no shell reads them as code.
    - id: assay
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/run"
      env:
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_ARGUMENTS: ${{ inputs.arguments }}
        INPUT_PACKAGE: ${{ inputs.package }}
        INPUT_REPORTS: ${{ inputs.reports }}
        INPUT_SHARD: ${{ inputs.shard }}
