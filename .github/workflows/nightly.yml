name: Nightly
on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:
permissions:
  contents: read
env:
  NIGHT: ${{ github.run_id }} # a fresh seed, the same for all shards
  NIGHTS: ordeal-runs/nights
jobs:
  # The shards share out every scenario on every version that the Makefile lists.
  shard:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod
      - run: make nightly
        env:
          SHARD: ${{ matrix.shard }}/${{ strategy.job-total }}
          ATTEMPT: ${{ github.run_attempt }}
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: shard-${{ matrix.shard }}-attempt-${{ github.run_attempt }}
          path: ${{ env.NIGHTS }}/${{ env.NIGHT }}
          retention-days: 3
  long-tests:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod
      - run: .ci/docker-up
      - run: sudo apt-get update && sudo apt-get install -y kcat
      - run: make test-long
  dist:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # `go install` needs the history
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod
      - run: make dist
      - run: make verify-dist
  report:
    needs: shard
    if: always()
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod
      # The trends need only the suite.json of each earlier shard.
      - uses: actions/cache/restore@v4
        with:
          path: ${{ env.NIGHTS }}/*/*/suite.json
          key: nights-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: nights-
      # A failure counts for as long as its night is kept, so a retired scenario must age out.
      - run: mkdir -p "$NIGHTS" && find "$NIGHTS" -name suite.json -mtime +13 -delete
      - uses: actions/download-artifact@v4
        with:
          pattern: shard-*
          merge-multiple: true
          path: ${{ env.NIGHTS }}/${{ env.NIGHT }}
      # This fails if the night did, so the steps that publish the report run regardless.
      - run: make nightly-report
      - if: always()
        run: cat "$NIGHTS/summary.md" >>"$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: report
          path: ${{ env.NIGHTS }}
          overwrite: true
      - uses: actions/cache/save@v4
        if: always()
        with:
          path: ${{ env.NIGHTS }}/*/*/suite.json
          key: nights-${{ github.run_id }}-${{ github.run_attempt }}
