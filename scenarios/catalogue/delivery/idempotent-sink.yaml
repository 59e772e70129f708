# A sink that knows the ids it has seen gives exactly-once.
#
# Assumption: at-least-once delivery means repeated effects.
# What happens: records are delivered again after a crash, and the sink drops them by id.
# Change: nothing.
name: idempotent-sink
claim: {delivery: exactly-once, order: key}
duration: 3s
consumers: {commit: after-processing, sink: ledger, deduplicate: true}
faults:
  - {kind: crash-consumer, at: 1s, every: 3s}
expect: {verdict: pass}
