name: adapters check
description: Fails if the hosts' files are not what adapters.yaml says.
inputs:
  directory:
    description: The folder of the manifest. Manifests below it are checked too.
    default: .
  program:
    description: An installed adapters. By default this action's own version is compiled, and cached.
    default: ""
runs:
  using: composite
  steps:
    - id: source
      if: inputs.program == ''
      shell: bash
      working-directory: ${{ github.action_path }}
      run: |
        digest=$(find Cargo.lock build.rs src descriptors templates data -type f | sort | git hash-object --stdin-paths | git hash-object --stdin)
        echo "digest=$digest" >>"$GITHUB_OUTPUT"
    - id: cache
      if: inputs.program == ''
      uses: actions/cache@v4
      with:
        path: ${{ runner.temp }}/adapters
        key: adapters-${{ runner.os }}-${{ runner.arch }}-${{ steps.source.outputs.digest }}
    - if: inputs.program == '' && steps.cache.outputs.cache-hit != 'true'
      shell: bash
      run: cargo install --locked --path "$GITHUB_ACTION_PATH" --root "$RUNNER_TEMP/adapters"
    - shell: bash
      env:
        DIRECTORY: ${{ inputs.directory }}
        PROGRAM: ${{ inputs.program }}
      run: '"${PROGRAM:-$RUNNER_TEMP/adapters/bin/adapters}" -C "$DIRECTORY" plan --check'
