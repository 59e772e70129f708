# Keys are in order, but the topic as a whole is not.
#
# Assumption: Kafka delivers records in the order in which they were sent.
# What happens: it does so in each partition only. Records of different keys overtake each other all
# the time.
# Change: claim order by key, or use one partition.
name: keyed-total-order
claim: {delivery: at-least-once, order: total}
duration: 8s
topic: {partitions: 3}
producers: {rate: 2000}
consumers: {count: 3}
faults:
  - {kind: drop-ack, at: 500ms}
  - {kind: kill, target: leader, at: 1s, for: 2s}
  - {kind: cut-clients, target: leader, at: 4s, for: 1s}
  - {kind: pause, target: follower, at: 5s, for: 1s, optional: true}
  - {kind: isolate, target: leader, at: 6s, for: 2s, optional: true}
expect: {verdict: violation, anomalies: [total-reorder]}
fix:
  topic: {partitions: 1}
