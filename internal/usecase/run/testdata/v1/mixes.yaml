claim: {order: key}
duration: 5s
cluster: {brokers: 4}
consumers: {sink: ledger}
faults:
  - {kind: mix}
  - {kind: mix, every: 2s, for: 300ms, kinds: [delay, kill, drop-ack, inject-error, crash-consumer], optional: true}
  - {kind: split, every: 2s, optional: true}
