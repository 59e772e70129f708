# A plan that `ordeal hunt` made.
name: retries
claim: {delivery: exactly-once, order: key}
duration: 1s
producers: {rate: 200, config: {enable.idempotence: false}}
faults:
  - {kind: drop-ack, at: 300ms}
expect: {verdict: pass}
