# librdkafka issue 4953: an idempotent producer writes a record twice.
#
# A batch is refused, so the one behind it is out of sequence, and the client bumps its epoch. Another partition's
# batch, whose answer was lost, is then sent again under the new epoch. No release fixes it, so --fixed uses Java.
claim: {delivery: at-least-once, order: key, forbid: [duplicate-write]}
duration: 15s
topic: {partitions: 12}
producers:
  client: librdkafka@2.16.2
  count: 1
  rate: 1000
  keys: 500
  config: {enable.idempotence: true, linger.ms: 1}
faults:
  - {kind: delay, request: Produce, latency: 40ms, at: 0s, for: 15s}
  - {kind: drop-ack, request: Produce, every: 300ms}
  - {kind: inject-error, request: Produce, error: NOT_LEADER_OR_FOLLOWER, every: 200ms}
expect: {anomalies: [duplicate-write]}
fix:
  producers: {client: java}
