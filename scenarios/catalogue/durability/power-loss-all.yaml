# A power cut to all brokers loses acknowledged writes.
#
# Assumption: three replicas and acks=all make a write durable.
# What happens: it is in three page caches and on no disk. When all lose power together, it is gone.
# Change: flush.messages=1, or replicas that do not share a power supply.
name: power-loss-all
claim: {delivery: at-least-once, order: key}
duration: 7s
faults:
  - {kind: power-loss, target: all, at: 3s, for: 1s}
expect: {verdict: violation, anomalies: [lost-write]}
fix:
  topic:
    config: {flush.messages: 1}
