claim: {delivery: exactly-once, order: key}
duration: 3s
producers:
  rate: 100
  config: {enable.idempotence: false}
consumers: {commit: in-sink, sink: ledger}
faults:
  - {kind: drop-ack, request: Produce, at: 1300ms, every: 700ms}
expect: {verdict: violation, anomalies: [duplicate-write]}
