claim: {delivery: at-least-once, order: key}
duration: 7s
topic: {partitions: 1, replicas: 3, config: {min.insync.replicas: 2}}
producers:
  rate: 100
  config: {acks: 1, enable.idempotence: false}
faults:
  - {kind: isolate, target: leader, from: brokers, at: 2s, for: 3s}
  - {kind: kill, target: leader, at: 3s, for: 4s}
expect: {verdict: violation, anomalies: [lost-write]}
