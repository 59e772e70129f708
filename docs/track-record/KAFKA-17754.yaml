# KAFKA-17754: an EndTxn that arrives late ends the producer's next transaction.
#
# Version 2 of the transaction protocol gives each transaction its own epoch, which fences the late request.
claim: {delivery: at-least-once, order: key}
duration: 12s
cluster: {features: {transaction.version: 0}}
producers:
  count: 1
  transactions: {records: 400, abort-percent: 40}
faults:
  - {kind: late-request, request: EndTxn, at: 500ms, every: 1s, for: 300ms}
expect: {verdict: violation}
fix:
  cluster: {features: {transaction.version: 2}}
