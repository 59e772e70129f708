name: Ordeal
description: Verify Kafka's order and delivery guarantees under faults, on real Kafka in Docker
inputs:
  scenarios:
    description: Scenario files or catalogue names, with spaces or line breaks between. Patterns such as ordeal/*.yaml work. The default is the quick suite.
    default: ""
  kafka:
    description: Kafka versions, with commas between
    default: ""
  shard:
    description: The share of the runs to make, as I/N
    default: 1/1
  repeat:
    description: How often to run each scenario
    default: "1"
  out:
    description: The folder for the runs and the reports, which also names the artifact
    default: ordeal-report
runs:
  using: composite
  steps:
    - uses: actions/setup-go@v5
      with:
        go-version-file: ${{ github.action_path }}/go.mod
        cache: false
    - shell: bash
      run: make -C "$GITHUB_ACTION_PATH" build
    # Inputs reach the shell as variables, never as part of its script.
    - shell: bash
      env:
        SCENARIOS: ${{ inputs.scenarios }}
        KAFKA: ${{ inputs.kafka }}
        SHARD: ${{ inputs.shard }}
        REPEAT: ${{ inputs.repeat }}
        OUT: ${{ inputs.out }}
      run: |
        # shellcheck disable=SC2086 # a word for each scenario
        "$GITHUB_ACTION_PATH/bin/ordeal" verify --cluster docker ${KAFKA:+--kafka="$KAFKA"} \
          --shard="$SHARD" --repeat="$REPEAT" --seed="$GITHUB_RUN_ID" --out="$OUT" -- $SCENARIOS
    - if: always()
      shell: bash
      env:
        OUT: ${{ inputs.out }}
      run: if [ -f "$OUT/summary.md" ]; then cat "$OUT/summary.md" >>"$GITHUB_STEP_SUMMARY"; fi
    - if: always()
      uses: actions/upload-artifact@v4
      with:
        name: ${{ inputs.out }}
        path: ${{ inputs.out }}
