# sarama issue 2619: a retry reorders records, although only one request is in flight.
claim: {delivery: at-least-once, order: key}
duration: 3s
producers:
  client: sarama@v1.47.0
  config: {enable.idempotence: false, max.in.flight.requests.per.connection: 1}
faults:
  - {kind: delay, request: Produce, latency: 40ms, at: 200ms, for: 3s}
  - {kind: inject-error, request: Produce, error: NOT_ENOUGH_REPLICAS, at: 1s, every: 700ms}
expect: {anomalies: [write-reorder]}
fix:
  producers: {client: sarama@v1.48.0}
