# kafka-go issue 1319: a new group that starts at the end loses what is sent while it reconnects.
#
# The Reader has a position, but keeps none until its first commit, so it looks for the end again. No release fixes
# that, so --fixed stores the group's offsets first.
claim: {delivery: at-least-once, order: key}
duration: 4s
topic: {partitions: 6}
producers: {rate: 10}
consumers:
  client: kafka-go@v0.4.51
  count: 1
  config: {auto.offset.reset: latest, fetch.max.wait.ms: 50}
faults:
  - {kind: inject-error, request: Fetch, at: 0s, for: 2s}
  - {kind: inject-error, request: Heartbeat, error: REBALANCE_IN_PROGRESS, at: 1s}
expect: {anomalies: [lost-delivery]}
fix:
  consumers: {stored-offsets: true}
