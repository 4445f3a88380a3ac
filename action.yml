name: karpctl
description: Validate Karpenter's pools and classes, say in one comment what a pull request does to nodes, and gate on it.
branding: { icon: server, color: orange }
inputs:
  path:
    description: A config, or a file or folder of the repository.
    default: .
  fail-on:
    description: The impacts that fail the step, with commas between them. Leave it empty for no gate.
    default: deleted
  policies:
    description: Files or folders of ValidatingAdmissionPolicy that validate enforces, one a line.
    default: ''
  args:
    description: More arguments for both validate and diff, one a line.
    default: ''
  against:
    description: The Git revision to compare with. The default is the base of the pull request, merge group or push.
    default: ''
  snapshot:
    description: A file from "karpctl snapshot", on which the change is rehearsed.
    default: ''
  token:
    description: 'A token that may write to pull requests. Leave it empty for no comment.'
    default: ${{ github.token }}
runs:
  using: composite
  steps:
    - name: Build karpctl
      shell: bash
      working-directory: ${{ github.action_path }}
      run: npm ci --include=dev --ignore-scripts --no-audit --no-fund && npm run --silent build
    - name: Validate, compare and comment
      shell: bash
      # Inputs travel in the environment, so that no shell reads them as code.
      env:
        INPUT_PATH: ${{ inputs.path }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_POLICIES: ${{ inputs.policies }}
        INPUT_ARGS: ${{ inputs.args }}
        INPUT_AGAINST: ${{ inputs.against }}
        INPUT_SNAPSHOT: ${{ inputs.snapshot }}
        INPUT_TOKEN: ${{ inputs.token }}
      run: |
        node "$GITHUB_ACTION_PATH/node_modules/tsx/dist/cli.mjs" --tsconfig "$GITHUB_ACTION_PATH/tsconfig.json" \
          "$GITHUB_ACTION_PATH/scripts/action/main.ts"
