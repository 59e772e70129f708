# KafkaJS: a send succeeds without the records of a partition whose leader has moved.
#
# Its retry skips each broker that answered the first try, although one of them now leads that partition.
# A move must fall within a send, so there are several producers and many moves.
claim: {delivery: at-least-once, order: key}
duration: 10s
topic: {partitions: 6}
producers: {client: kafkajs@2.2.4, count: 3, rate: 1500}
faults:
  - {kind: move-leader, at: 500ms, every: 500ms}
expect: {anomalies: [lost-write]}
fix:
  topic: {partitions: 1}
