# Pausing a partition keeps the order, and holds up its other keys.
#
# Assumption: a consumer must not block.
# What happens: it pauses the partition, tries again and resumes. The result says how long other
# keys waited.
# Change: nothing, if they can wait.
name: outage-pause
claim: {delivery: at-least-once, order: key}
duration: 3s
consumers: {on-failure: pause, sink: ledger}
faults:
  - {kind: sink-outage, at: 1s, for: 500ms, every: 1s}
expect: {verdict: pass}
