# A retry topic lets later records overtake a failed one.
#
# Assumption: a retry topic handles failures without blocking anything.
# What happens: that is the trouble: the key's next record is processed while the failed one waits
# in the retry topic.
# Change: pause the partition and try again in place.
name: outage-retry-topic
claim: {delivery: at-least-once, order: key}
duration: 3s
consumers: {on-failure: retry-topic, sink: ledger}
faults:
  - {kind: sink-outage, at: 1s, for: 500ms, every: 1s}
expect: {verdict: violation, anomalies: [key-reorder]}
fix:
  consumers: {on-failure: pause}
