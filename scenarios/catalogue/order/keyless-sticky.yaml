# Without a key, "shipped" can be overwritten by "paid".
#
# Assumption: the sticky partitioner keeps records together, so it keeps them in order.
# What happens: it sticks for one batch. The next batch goes to another partition, and the table
# that keeps the last status takes an older one for a newer.
# Change: give each record its order as the key.
name: keyless-sticky
claim: {delivery: exactly-once, order: key}
duration: 3s
producers:
  record-key: none
  partitioner: sticky
  payload: statuses
  ownership: exclusive
  config: {batch.size: 16384} # Kafka's default; Java's producer sticks for this many bytes
consumers:
  commit: in-sink
  sink: status
  slow-partition: {partition: 0, delay: 300ms}
expect: {verdict: violation, anomalies: [key-reorder]}
fix:
  producers: {record-key: entity, partitioner: murmur2}
