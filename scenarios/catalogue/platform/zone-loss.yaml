# With three zones, the loss of one stops writes only until leaders are elected.
#
# Assumption: three replicas with two in sync survive the loss of a zone.
# What happens: they do. Rack a has two brokers and a controller, but Kafka puts only one replica of
# a partition there. Writes go on long before it is back.
# Change: nothing.
name: zone-loss
claim: {delivery: at-least-once, order: key, max-unavailable: 12s}
duration: 6s
cluster: {brokers: 4, controllers: 3, racks: [a, b, c]}
topic: {partitions: 6, replicas: 3, config: {min.insync.replicas: 2}}
producers: {rate: 200}
faults:
  - {kind: kill, target: "rack:a", at: 2s, for: 18s}
expect: {verdict: pass}
