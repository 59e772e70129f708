# With two zones, the loss of one stops writes until it is back.
#
# Assumption: three replicas over two zones survive the loss of either.
# What happens: one zone has two of a partition's three replicas. Without that zone, one replica is
# in sync where two must be, and the partition refuses every write.
# Change: a third zone.
name: two-zones
claim: {delivery: at-least-once, order: key, max-unavailable: 12s}
duration: 6s
cluster: {brokers: 4, controllers: 3, racks: [a, b]}
topic: {partitions: 6, replicas: 3, config: {min.insync.replicas: 2}}
producers: {rate: 200}
faults:
  - {kind: kill, target: "rack:b", at: 2s, for: 18s}
expect: {verdict: violation, anomalies: [unavailable]}
fix:
  cluster: {racks: [a, b, c]}
