# Offsets that are stored with the effects give exactly-once.
#
# Assumption: exactly-once into a database needs distributed transactions.
# What happens: one local transaction holds the effect and the offset. A new owner seeks to that
# offset, and a frozen one that wakes is fenced by it.
# Change: nothing.
name: offsets-in-sink
suites: [quick]
claim: {delivery: exactly-once, order: key}
duration: 5s
producers:
  config: {enable.idempotence: true}
consumers: {commit: in-sink, sink: ledger}
faults:
  - {kind: freeze-consumer, at: 500ms}
  - {kind: crash-consumer, at: 4s}
expect: {verdict: pass}
