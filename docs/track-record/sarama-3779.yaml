# sarama pull request 3779: a member starts from offsets that an open transaction is about to replace.
claim: {delivery: exactly-once, order: key}
duration: 5s
producers: {client: built-in, rate: 200}
consumers:
  client: sarama@v1.61.0
  commit: transactional
  output: out
  config: {rebalance.timeout.ms: 1000}
faults:
  - {kind: delay, request: TxnOffsetCommit, latency: 2500ms, at: 1s, for: 1s}
  - {kind: scale-consumers, at: 1200ms}
expect: {anomalies: [redelivery]}
fix:
  consumers: {client: sarama@v1.61.1}
