# kafka-go issue 1398: after a rebalance, a Reader hands out what it had queued of partitions that are now another's.
#
# It drops its queue only once it has its stored offsets. No release fixes that, so --fixed uses another library.
claim: {delivery: at-least-once, order: partition}
duration: 6s
topic: {partitions: 6}
producers: {rate: 150}
consumers:
  client: kafka-go@v0.4.51
  count: 1
  commit: auto
  work: 10ms
  config: {max.poll.records: 1}
faults:
  - {kind: delay, request: OffsetFetch, latency: 600ms, at: 0s, for: 6s}
  - {kind: scale-consumers, at: 1s, every: 2s, to: 3, for: 1s}
expect: {anomalies: [dual-owner]}
fix:
  consumers: {client: sarama}
