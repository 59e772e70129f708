# Transactions make consume, transform, produce exactly-once.
#
# Assumption: exactly-once cannot survive crashes and zombies.
# What happens: outputs and offsets commit together or not at all, through aborts, a crash, a frozen
# worker that wakes, and the death of the coordinator.
# Change: nothing.
name: transactions
suites: [quick]
claim: {delivery: exactly-once, order: key}
duration: 8s
consumers:
  - {name: copier, output: copies, commit: transactional, abort-percent: 20}
  - name: reader
    input: copies
    commit: in-sink
    sink: ledger
    spared: true
    config: {isolation.level: read_committed}
faults:
  - {kind: freeze-consumer, at: 500ms}
  - {kind: crash-consumer, at: 4s}
  - {kind: kill, target: transaction-coordinator, at: 5s, for: 2s}
expect: {verdict: pass}
