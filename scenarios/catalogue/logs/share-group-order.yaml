# A share group does not keep a key in order.
#
# Assumption: records with one key are in one partition, so they are processed in order.
# What happens: several members work on that partition at once.
# Change: a consumer group, in which a partition has one owner.
name: share-group-order
claim: {delivery: at-least-once, order: key}
duration: 10s
topic: {partitions: 2}
producers: {rate: 500, keys: 8}
consumers: {group-type: share, count: 4, work: 2ms}
faults:
  - {kind: crash-consumer, at: 1s, every: 3s}
  - {kind: kill, target: group-coordinator, at: 4s, for: 2s}
expect: {verdict: violation, anomalies: [key-reorder]}
fix:
  consumers: {group-type: consumer}
