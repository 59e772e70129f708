# One partition keeps all records in one order.
#
# Assumption: a topic with one partition is totally ordered.
# What happens: it is, through the faults of keyed. The cost is that one consumer does all the
# work.
# Change: nothing, unless one consumer is too slow for you.
name: single-partition
claim: {delivery: at-least-once, order: total}
duration: 8s
topic: {partitions: 1}
producers: {count: 1, rate: 2000}
faults:
  - {kind: drop-ack, at: 500ms}
  - {kind: kill, target: leader, at: 1s, for: 2s}
  - {kind: cut-clients, target: leader, at: 4s, for: 1s}
  - {kind: pause, target: follower, at: 5s, for: 1s, optional: true}
  - {kind: isolate, target: leader, at: 6s, for: 2s, optional: true}
expect: {verdict: pass}
