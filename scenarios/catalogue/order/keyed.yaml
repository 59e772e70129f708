# Hashed keys stay in order through kills and network faults.
#
# Assumption: one key goes to one partition, so it stays in order.
# What happens: it does, as long as the producer is idempotent, waits for all replicas, and the
# consumer commits after it has processed.
# Change: nothing. Start your own scenario from this one.
name: keyed
suites: [quick]
claim: {delivery: at-least-once, order: key}
duration: 8s
cluster: {brokers: 3}
topic: {partitions: 3, replicas: 3, config: {min.insync.replicas: 2}}
producers:
  count: 2
  keys: 64
  rate: 2000
  partitioner: murmur2
  config: {acks: all, enable.idempotence: true}
consumers:
  count: 3
  commit: after-processing
faults:
  - {kind: drop-ack, at: 500ms}
  - {kind: kill, target: leader, at: 1s, for: 2s, optional: true}
  - {kind: cut-clients, target: leader, at: 4s, for: 1s}
  - {kind: pause, target: follower, at: 5s, for: 1s, optional: true}
  - {kind: isolate, target: leader, at: 6s, for: 2s, optional: true}
expect: {verdict: pass}
