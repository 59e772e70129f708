# One broker can lose its unflushed writes, and no record is lost.
#
# Assumption: Kafka does not flush, so a power cut loses data.
# What happens: the broker loses the tail of its logs, another replica takes over, and the broker
# copies the tail back.
# Change: nothing.
name: power-loss-one
claim: {delivery: at-least-once, order: key}
duration: 7s
faults:
  - {kind: power-loss, target: leader, at: 3s, for: 1s}
expect: {verdict: pass}
