# A reader with the default isolation sees aborted records.
#
# Assumption: the writer uses transactions, so the pipeline is exactly-once.
# What happens: aborted records stay in the log, and read_uncommitted, which is Java's default,
# hands them out.
# Change: set isolation.level=read_committed in every reader.
name: read-uncommitted
claim: {delivery: exactly-once, order: key}
duration: 8s
consumers:
  - {name: copier, output: copies, commit: transactional, abort-percent: 20}
  - name: reader
    input: copies
    commit: in-sink
    sink: ledger
    spared: true
    config: {isolation.level: read_uncommitted}
faults:
  - {kind: freeze-consumer, at: 500ms}
  - {kind: crash-consumer, at: 4s}
  - {kind: kill, target: transaction-coordinator, at: 5s, for: 2s}
expect: {verdict: violation, anomalies: [aborted-read]}
fix:
  consumers:
    - {}
    - {config: {isolation.level: read_committed}}
