# A deleted key comes back if a replica is down for longer than its tombstone is kept.
#
# Assumption: a key that was deleted stays deleted.
# What happens: the other replicas clean the value away, and then the tombstone. The replica that
# was down keeps the value, never gets the tombstone, and serves the value once it leads.
# Change: a delete.retention.ms that outlasts any broker's outage.
name: deleted-key-returns
claim: {delivery: at-least-once, order: key}
duration: 14s
topic:
  partitions: 1
  config: {cleanup.policy: compact, delete.retention.ms: 2000}
producers: {rate: 300, keys: 1500, delete-percent: 40}
faults:
  - {kind: stop, target: 2, at: 3s, for: 6s}
  - {kind: move-leader, target: 2, at: 11s}
expect: {verdict: violation, anomalies: [deleted-key-returns]}
fix:
  topic:
    config: {delete.retention.ms: 86400000}
