# librdkafka: a member whose OffsetFetch gets NOT_COORDINATOR keeps its partitions, and never reads them.
#
# It looks for the coordinator, and does not ask again. No release fixes that, so --fixed uses another library.
claim: {delivery: at-least-once, order: key}
duration: 6s
producers: {client: built-in, rate: 200}
consumers: {client: librdkafka@2.16.2, count: 1}
faults:
  - {kind: inject-error, request: OffsetFetch, error: NOT_COORDINATOR, at: 500ms}
  - {kind: scale-consumers, at: 1s, to: 2}
expect: {anomalies: [stall]}
fix:
  consumers: {client: sarama}
