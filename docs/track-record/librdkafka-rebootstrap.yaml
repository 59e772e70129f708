# librdkafka: once it has lost every connection, send_offsets_to_transaction never returns.
#
# It starts again from the bootstrap servers and retires the brokers that it knew. Its cache still names one of those as
# the group's coordinator, and the call waits for that one to connect.
claim: {delivery: exactly-once, order: key}
duration: 6s
producers: {client: built-in, rate: 200}
consumers:
  client: librdkafka@2.16.2
  count: 1
  commit: transactional
  output: out
  config: {metadata.max.age.ms: 30000} # with Ordeal's short default, the cache may forget the coordinator first
faults:
  - {kind: cut-clients, target: all, at: 2s, for: 300ms, when: commit}
expect: {anomalies: [stall]}
fix:
  consumers: {client: librdkafka@2.15.1}
