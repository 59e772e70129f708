# A rolling restart changes a setting, and writes hardly stop.
#
# Assumption: a setting that brokers read only when they start needs a maintenance window.
# What happens: each broker hands its partitions to others before it stops, and the next one stops
# only when all replicas are in sync again.
# Change: nothing.
name: restart-within-budget
claim: {delivery: at-least-once, order: key, max-unavailable: 10s}
duration: 6s
producers: {rate: 200}
faults:
  - {kind: rolling-restart, at: 2s, config: {num.replica.fetchers: 4}}
expect: {verdict: pass}
