# Replicas can move, and a disk can die, under load.
#
# Assumption: moving replicas risks the records on them.
# What happens: a new replica counts only when it has caught up, and so does a broker that comes
# back with an empty disk.
# Change: nothing.
name: reassign
claim: {delivery: at-least-once, order: key}
duration: 10s
cluster: {brokers: 4}
faults:
  - {kind: reassign, target: leader, at: 1s, every: 2s}
  - {kind: wipe-disk, target: follower, at: 6s, for: 1s}
expect: {verdict: pass}
