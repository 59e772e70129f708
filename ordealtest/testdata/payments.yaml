# An idempotent producer writes each payment once, although an acknowledgement is lost.
claim: {delivery: exactly-once, order: key}
duration: 500ms
faults: [{kind: drop-ack, at: 100ms}]
