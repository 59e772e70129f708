# A record that cannot be decoded is replaced without losing the order.
#
# Assumption: a poison record must be skipped, or it blocks the partition for ever.
# What happens: the consumer pauses the partition, takes a correction from a replay topic, and
# resumes.
# Change: nothing.
name: poison-replay
claim: {delivery: at-least-once, order: key}
duration: 3s
consumers: {on-failure: replay, sink: ledger}
faults:
  - {kind: poison, at: 1s, for: 500ms, every: 1s}
expect: {verdict: pass}
