# acks=all loses writes once "all" has shrunk to one replica.
#
# Assumption: acks=all means all three replicas.
# What happens: it means all that are in sync. The followers fall out, the leader acknowledges alone
# and dies, and an unclean election picks a replica that lacks those writes.
# Change: min.insync.replicas=2, and no unclean election.
name: unclean-election
claim: {delivery: at-least-once, order: key}
duration: 16s
topic:
  partitions: 1
  config: {min.insync.replicas: 1, unclean.leader.election.enable: true}
faults:
  - {kind: isolate, target: leader, from: brokers, at: 1s, for: 10s}
  - {kind: kill, target: leader, at: 9s, for: 7s}
expect: {verdict: violation, anomalies: [lost-write]}
fix:
  topic:
    config: {min.insync.replicas: 2, unclean.leader.election.enable: false}
