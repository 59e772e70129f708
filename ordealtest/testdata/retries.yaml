# Without idempotence, the same fault writes a payment twice.
claim: {delivery: exactly-once, order: none}
duration: 500ms
producers: {config: {enable.idempotence: false}}
faults: [{kind: drop-ack, at: 100ms}]
