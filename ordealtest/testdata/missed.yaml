# No transaction ends, so the fault has nothing to hit.
claim: {order: key}
duration: 200ms
faults: [{kind: drop-ack, request: EndTxn, for: 50ms}]
