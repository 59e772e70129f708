# A bad network between nodes costs time, not records.
#
# Assumption: half-broken links are worse than dead ones.
# What happens: replicas drop out and leaders move under loss, delay, throttling and a one-way
# split, and every acknowledged write stays.
# Change: nothing.
name: flaky-network
claim: {delivery: at-least-once, order: key}
duration: 16s
faults:
  - {kind: packet-loss, target: leader, percent: 20, at: 1s, for: 3s}
  - {kind: delay, between: nodes, target: all, latency: 100ms, at: 4s, for: 3s}
  - {kind: throttle, target: leader, rate: 30000, at: 7s, for: 3s}
  - {kind: split, shape: one-way, target: leader, at: 11s, for: 4s}
expect: {verdict: pass}
