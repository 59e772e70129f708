# Auto-commit loses records that workers have not finished.
#
# Assumption: the default consumer is at-least-once.
# What happens: the timer commits all that was polled. Records that still wait for a worker die with
# the process, and its successor starts after them.
# Change: turn auto-commit off, and commit what has been processed.
name: auto-commit-loses
suites: [quick]
claim: {delivery: at-least-once, order: none}
duration: 3s
consumers:
  commit: auto
  processing: pool
  work: 12ms
  config: {auto.commit.interval.ms: 200}
faults:
  - {kind: crash-consumer, at: 1s, every: 3s}
expect: {verdict: violation, anomalies: [lost-delivery]}
fix:
  consumers: {commit: after-processing}
