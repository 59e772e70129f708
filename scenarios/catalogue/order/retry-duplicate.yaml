# A lost acknowledgement makes the producer write twice.
#
# Assumption: the sink stores its offsets with its effects, so everything happens once.
# What happens: the broker wrote the batch, its answer was lost, and the producer sent it again. The
# copy has new offsets, so the sink applies it too.
# Change: turn idempotence on.
name: retry-duplicate
suites: [quick]
claim: {delivery: exactly-once, order: key}
duration: 3s
producers:
  config: {enable.idempotence: false}
consumers: {commit: in-sink, sink: ledger}
faults:
  - {kind: drop-ack, request: Produce, at: 1300ms, every: 700ms}
expect: {verdict: violation, anomalies: [duplicate-write]}
fix:
  producers:
    config: {enable.idempotence: true}
