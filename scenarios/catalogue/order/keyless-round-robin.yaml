# Without a record key, an entity's records overtake each other.
#
# Assumption: the records are sent in order, so they are processed in order.
# What happens: round-robin spreads one entity over all partitions, and the slowest partition falls
# behind.
# Change: give each record its entity as the key, and hash it.
name: keyless-round-robin
suites: [quick]
claim: {delivery: at-least-once, order: key}
duration: 3s
producers: {record-key: none, partitioner: round-robin}
consumers:
  slow-partition: {partition: 0, delay: 300ms}
expect: {verdict: violation, anomalies: [key-reorder]}
fix:
  producers: {record-key: entity, partitioner: murmur2}
