# KAFKA-14196: under auto-commit, Java's consumer goes on fetching while it commits for a rebalance.
#
# What it hands out meanwhile is not committed, so the next owner gets it again.
claim: {delivery: at-least-once, order: key, forbid: [redelivery]}
duration: 8s
producers: {rate: 1000}
consumers: {client: java@3.2.1, commit: auto}
faults:
  - {kind: delay, request: OffsetCommit, latency: 150ms, at: 0s, for: 8s}
  - {kind: scale-consumers, at: 1s, every: 3s, to: 3, for: 1500ms}
expect: {anomalies: [redelivery]}
fix:
  consumers: {client: java@3.2.3}
  expect: {verdict: inconclusive} # Nothing is redelivered, but a crash could do that under any auto-commit.
