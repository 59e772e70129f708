# With acks=1, a failover loses acknowledged writes.
#
# Assumption: the topic has three replicas, so a write that was acknowledged is safe.
# What happens: the leader acknowledges before its followers have the record. Here it is cut from
# them and then dies, and a follower that never saw the last writes takes over.
# Change: acks=all, with min.insync.replicas=2.
name: acks-1-failover
suites: [quick]
claim: {delivery: at-least-once, order: key}
duration: 7s
topic: {partitions: 1, replicas: 3, config: {min.insync.replicas: 2}}
producers:
  rate: 2000
  config: {acks: 1, enable.idempotence: false}
faults:
  - {kind: isolate, target: leader, from: brokers, at: 2s, for: 3s}
  - {kind: kill, target: leader, at: 3s, for: 4s}
expect: {verdict: violation, anomalies: [lost-write]}
fix:
  producers:
    config: {acks: all, enable.idempotence: true}
