# A pool that chooses workers by key keeps each key in order.
#
# Assumption: parallel processing and order exclude each other.
# What happens: each key has one worker, and only offsets below which all is finished are committed,
# so a crash loses nothing.
# Change: nothing.
name: worker-pool-keyed
claim: {delivery: at-least-once, order: key}
duration: 3s
consumers: {processing: keyed-pool, workers: 8, work: 3ms}
faults:
  - {kind: crash-consumer, at: 1s, every: 3s}
expect: {verdict: pass}
