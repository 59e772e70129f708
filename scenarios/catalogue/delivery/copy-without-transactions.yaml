# Consume, transform, produce writes twice after a crash.
#
# Assumption: the producer is idempotent, so the pipeline is exactly-once.
# What happens: a worker crashes after it has written and before it has committed. Its successor
# writes the same outputs as new records.
# Change: commit the offsets in a transaction with the outputs.
name: copy-without-transactions
claim: {delivery: exactly-once, order: key}
duration: 3s
consumers:
  - {name: copier, output: copies, commit: after-processing}
  - {name: reader, input: copies, commit: in-sink, sink: ledger, spared: true}
faults:
  - {kind: crash-consumer, at: 1s, every: 3s}
expect: {verdict: violation, anomalies: [redelivery]}
fix:
  consumers:
    - {commit: transactional}
    - {}
