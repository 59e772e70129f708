# Each payment is booked once, although an acknowledgement is lost.
claim: {delivery: exactly-once, order: key}
duration: 500ms
consumers: {deduplicate: true}
faults: [{kind: drop-ack, at: 100ms}]
