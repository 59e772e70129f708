# librdkafka reorders a partition's records with one request in flight, as its issues 1092 and 2004 once reported.
#
# It builds a partition's next request while the last is in flight, and the limit only holds that one back. A refused
# batch returns to the partition's queue, behind the request that is already built.
claim: {delivery: at-least-once, order: key}
duration: 10s
producers:
  client: librdkafka@2.16.2
  config: {enable.idempotence: false, max.in.flight.requests.per.connection: 1}
faults:
  - {kind: delay, request: Produce, latency: 40ms, at: 0s, for: 10s}
  - {kind: inject-error, request: Produce, error: NOT_ENOUGH_REPLICAS, at: 500ms, every: 200ms}
expect: {anomalies: [write-reorder]}
fix:
  producers:
    config: {enable.idempotence: true}
