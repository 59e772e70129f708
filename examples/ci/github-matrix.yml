# Copy this to .github/workflows. It expects a checkout of Ordeal in tools/ordeal, such as a submodule.
name: Ordeal
on: pull_request
permissions:
  contents: read
jobs:
  verify:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        kafka: [4.0, 4.3]
        shard: [1/2, 2/2]
    steps:
      - uses: actions/checkout@v4
        with:
          submodules: true
      - uses: ./tools/ordeal
        with:
          scenarios: ordeal/*.yaml
          kafka: ${{ matrix.kafka }}
          shard: ${{ matrix.shard }}
  report:
    needs: verify
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          submodules: true
      - uses: ./tools/ordeal
        with:
          merge: true
      # The report notices a missing shard, but not a version for which no job uploaded anything.
      - if: needs.verify.result != 'success'
        run: exit 1
