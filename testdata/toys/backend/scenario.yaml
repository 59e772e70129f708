name: toy-backend
duration: 1s
claim: {delivery: at-least-once, order: key}
faults:
  - {kind: drop-ack, at: 300ms, count: 1}
