# KAFKA-15591: a new partition accepts a producer's second batch first, and then rejects the first for ever.
#
# The Java client retries that batch until delivery.timeout.ms expires, and the records behind it wait.
# The fix is in Kafka 4.5, so --fixed instead injects the same errors without adding partitions.
claim: {delivery: at-least-once, order: partition}
duration: 5s
producers: {client: java, count: 4, keys: 1000, rate: 4000, config: {linger.ms: 0}}
faults:
  - {kind: delay, request: Produce, latency: 40ms, at: 0s, for: 5s}
  - {kind: inject-error, request: Produce, error: NOT_LEADER_OR_FOLLOWER, at: 500ms, every: 100ms, count: 3}
  - {kind: add-partitions, at: 1s, to: 12}
  - {kind: add-partitions, at: 2s, to: 24}
  - {kind: add-partitions, at: 3s, to: 36}
expect: {anomalies: [stall]}
fix:
  faults: [{}, {}, null, null, null]
