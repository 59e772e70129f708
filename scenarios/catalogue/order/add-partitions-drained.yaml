# Partitions can be added safely after a drain.
#
# Assumption: keys that move lose their order.
# What happens: not if nothing old is left to overtake: pause the producers, drain, add, refresh
# metadata, resume.
# Change: nothing.
name: add-partitions-drained
claim: {delivery: at-least-once, order: key}
duration: 6s
topic: {partitions: 3}
producers:
  rate: 2000
  on-add-partitions: drain
consumers:
  count: 2
  work: 3ms
faults:
  - {kind: add-partitions, at: 2s, to: 6}
expect: {verdict: pass, shows: [key-split]}
