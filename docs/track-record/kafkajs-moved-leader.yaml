# KafkaJS: a send succeeds without the records of a partition whose leader has moved.
#
# Its retry skips each broker that answered the first try, although one of them now leads that partition.
claim: {delivery: at-least-once, order: key}
duration: 4s
topic: {partitions: 6}
producers: {client: kafkajs@2.2.4, count: 1, rate: 2000}
faults:
  - {kind: move-leader, at: 500ms, every: 500ms}
expect: {anomalies: [lost-write]}
fix:
  topic: {partitions: 1}
