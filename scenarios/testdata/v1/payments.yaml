name: payments
claim: {delivery: at-least-once, order: key}
duration: 20s
cluster: {brokers: 3}
topic: {partitions: 3, replicas: 3, config: {min.insync.replicas: 2}}
producers:
  count: 2
  keys: 64
  rate: 2000
  partitioner: murmur2
  config: {acks: all, enable.idempotence: true}
consumers:
  count: 3
  commit: after-processing
faults:
  - {kind: kill, target: leader, every: 6s, for: 3s}
  - {kind: crash-consumer, every: 5s}
  - {kind: add-partitions, at: 10s, to: 6}
expect: {verdict: violation, anomalies: [key-reorder]}
fix: {}
