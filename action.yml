name: Ordeal
description: Verify Kafka's order and delivery guarantees under faults, on real Kafka in Docker
inputs:
  scenarios:
    description: Scenario files or catalogue names, with spaces or line breaks between. Patterns such as ordeal/*.yaml work. The default is the quick suite.
    default: ""
  kafka:
    description: Kafka versions, with commas between
    default: ""
  cluster:
    description: docker, or embedded on a runner without Docker
    default: docker
  shard:
    description: The share of the runs to make, as I/N
    default: 1/1
  repeat:
    description: How often to run each scenario
    default: "1"
  out:
    description: The folder for the runs and the reports, which also names the artifact
    default: ordeal-report
  merge:
    description: If true, runs no scenario, and merges what the jobs of a matrix uploaded for the same `out` into one report and verdict
    default: "false"
outputs:
  artifact:
    description: The name of the artifact that holds the reports
    value: ${{ steps.names.outputs.artifact }}
# Inputs reach the shell as variables, never as part of its script.
runs:
  using: composite
  steps:
    - id: names
      shell: bash
      env:
        OUT: ${{ inputs.out }}
        SHARD: ${{ inputs.shard }}
        MERGE: ${{ inputs.merge }}
        JOB_INDEX: ${{ strategy.job-index }}
        JOB_TOTAL: ${{ strategy.job-total }}
      run: |
        "$GITHUB_ACTION_PATH/.ci/action" names
    - uses: actions/setup-go@v5
      with:
        go-version-file: ${{ github.action_path }}/go.mod
        cache: false
    - shell: bash
      run: |
        "$GITHUB_ACTION_PATH/.ci/action" build
    - if: steps.names.outputs.parts == ''
      shell: bash
      env:
        SCENARIOS: ${{ inputs.scenarios }}
        KAFKA: ${{ inputs.kafka }}
        CLUSTER: ${{ inputs.cluster }}
        SHARD: ${{ inputs.shard }}
        REPEAT: ${{ inputs.repeat }}
        OUT: ${{ inputs.out }}
      run: |
        "$GITHUB_ACTION_PATH/.ci/action" verify
    - if: steps.names.outputs.parts != ''
      uses: actions/download-artifact@v4
      with:
        pattern: ${{ steps.names.outputs.parts }}
        path: ${{ inputs.out }}
    - if: steps.names.outputs.parts != ''
      shell: bash
      env:
        OUT: ${{ inputs.out }}
      run: |
        "$GITHUB_ACTION_PATH/.ci/action" merge
    - if: always()
      shell: bash
      env:
        OUT: ${{ inputs.out }}
      run: |
        "$GITHUB_ACTION_PATH/.ci/action" summary
    - if: always() && steps.names.outputs.artifact != ''
      uses: actions/upload-artifact@v4
      with:
        name: ${{ steps.names.outputs.artifact }}
        path: ${{ inputs.out }}
        # A job that merges may be run again.
        overwrite: ${{ steps.names.outputs.parts != '' }}
