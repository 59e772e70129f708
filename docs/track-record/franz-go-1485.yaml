# franz-go issue 1485: an eager member goes on consuming partitions that it has given up.
#
# Its stored offsets arrive after it has revoked, and before its slow heartbeat lets it cancel the request.
claim: {delivery: at-least-once, order: key}
duration: 10s
topic: {partitions: 6}
consumers:
  client: franz-go@v1.22.1
  count: 2
  config: {partition.assignment.strategy: range, heartbeat.interval.ms: 1}
faults:
  - {kind: delay, request: OffsetFetch, latency: 450ms, at: 0s, for: 10s}
  - {kind: delay, request: Heartbeat, latency: 300ms, at: 0s, for: 10s}
  - {kind: scale-consumers, at: 300ms, every: 400ms, for: 1ms}
expect: {anomalies: [dual-owner]}
fix:
  consumers: {client: franz-go@v1.22.2}
