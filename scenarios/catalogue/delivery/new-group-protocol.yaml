# KIP-848 groups keep keys in order while members come and go.
#
# Assumption: a rebalance that does not stop the group could give a partition two owners.
# What happens: the coordinator hands a partition on only when its owner has let go or timed out.
# Change: nothing.
name: new-group-protocol
claim: {delivery: at-least-once, order: key}
duration: 6s
topic: {partitions: 6}
consumers:
  count: 2
  config: {group.protocol: consumer}
faults:
  - {kind: scale-consumers, to: 4, at: 500ms, every: 2s}
  - {kind: crash-consumer, at: 2s}
expect: {verdict: pass}
