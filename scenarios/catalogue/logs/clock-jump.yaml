# A leader whose clock jumps past the retention deletes records that nobody has read.
#
# Assumption: a retention of an hour gives a lagging group an hour.
# What happens: the broker compares each segment's timestamps with its own clock, finds them all too
# old, and its followers delete what it deletes.
# Change: a retention far longer than any clock can be wrong.
name: clock-jump
claim: {delivery: at-least-once, order: key}
duration: 8s
topic:
  partitions: 1
  config: {retention.ms: 600000}
producers: {rate: 500}
consumers: {count: 1}
faults:
  - {kind: crash-consumer, at: 1s, for: 5s}
  - {kind: clock-skew, target: leader, by: 30m, at: 2s, for: 2s}
expect: {verdict: violation, anomalies: [lost-delivery]}
fix:
  topic:
    config: {retention.ms: 86400000}
