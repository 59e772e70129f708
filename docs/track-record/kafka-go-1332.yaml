# kafka-go issue 1332: a read_committed consumer returns the records of aborted transactions.
#
# No release fixes it, so --fixed uses another library.
claim: {delivery: at-least-once, order: key}
duration: 3s
producers:
  transactions: {abort-percent: 30}
consumers:
  client: kafka-go@v0.4.51
  config: {isolation.level: read_committed}
expect: {anomalies: [aborted-read]}
fix:
  consumers: {client: sarama}
