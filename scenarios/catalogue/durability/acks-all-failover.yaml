# With acks=all and two in-sync replicas, a failover loses nothing.
#
# Assumption: acks=all keeps what it acknowledges.
# What happens: it does. The leader that is cut from its followers acknowledges nothing more, and
# the producer sends those records to the next leader.
# Change: nothing.
name: acks-all-failover
suites: [quick]
claim: {delivery: at-least-once, order: key}
duration: 7s
topic: {partitions: 1, replicas: 3, config: {min.insync.replicas: 2}}
producers:
  rate: 2000
  config: {acks: all, enable.idempotence: true}
faults:
  - {kind: isolate, target: leader, from: brokers, at: 2s, for: 3s}
  - {kind: kill, target: leader, at: 3s, for: 4s}
expect: {verdict: pass}
