# Adding partitions under load breaks the order of keys.
#
# Assumption: partitions can be added at any time.
# What happens: the hash now sends many keys to a new, empty partition. Their new records are
# processed while their old ones still wait behind the consumers' lag.
# Change: pause the producers and let the consumers catch up first.
name: add-partitions
suites: [quick]
claim: {delivery: at-least-once, order: key}
duration: 6s
topic: {partitions: 3}
producers:
  rate: 2000
consumers:
  count: 2
  work: 3ms
faults:
  - {kind: add-partitions, at: 2s, to: 6}
expect: {verdict: violation, anomalies: [key-reorder], shows: [key-split]}
fix:
  producers: {on-add-partitions: drain}
