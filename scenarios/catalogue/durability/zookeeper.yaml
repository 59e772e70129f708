# Kafka 3.9 with ZooKeeper keeps the same promises.
#
# Assumption: without ZooKeeper the cluster cannot be trusted.
# What happens: leaders go on while it is down, and brokers fail over when it is up.
# Change: nothing.
name: zookeeper
claim: {delivery: at-least-once, order: key}
duration: 16s
cluster: {kafka: 3.9.1, metadata: zookeeper}
faults:
  - {kind: kill, target: leader, at: 1s, for: 5s}
  - {kind: kill, target: zookeeper, at: 12s, for: 2s}
expect: {verdict: pass}
