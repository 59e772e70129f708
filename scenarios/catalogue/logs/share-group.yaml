# A share group processes every record, with more members than partitions.
#
# Assumption: a queue on Kafka loses what a crashed member had taken.
# What happens: the broker delivers those records again, and never one that has been accepted.
# Change: nothing, if processing can take a repeat and needs no order.
name: share-group
claim: {delivery: at-least-once, order: none}
duration: 10s
topic: {partitions: 2}
producers: {rate: 500}
consumers: {group-type: share, count: 4, work: 1ms}
faults:
  - {kind: crash-consumer, at: 1s, every: 3s}
  - {kind: kill, target: group-coordinator, at: 4s, for: 2s}
expect: {verdict: pass, shows: [redelivery]}
