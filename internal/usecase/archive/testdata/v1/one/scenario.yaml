claim: {delivery: at-least-once, order: key}
duration: 6s
topic: {partitions: 3}
producers:
  rate: 100
  keys: 16
consumers:
  count: 2
  work: 60ms
faults:
  - {kind: add-partitions, at: 2s, to: 6}
expect: {verdict: violation, anomalies: [key-reorder], shows: [key-split]}
