# A consumer with no offsets misses all that came while it was down.
#
# Assumption: Kafka keeps the records until I come back.
# What happens: it does, but with nothing committed auto.offset.reset=latest starts after them.
# Change: start at earliest, and commit.
name: start-latest
claim: {delivery: at-least-once, order: key}
duration: 5s
consumers:
  count: 1
  commit: never
  config: {auto.offset.reset: latest}
faults:
  - {kind: crash-consumer, at: 1s, for: 1s}
expect: {verdict: violation, anomalies: [lost-delivery]}
fix:
  consumers:
    config: {auto.offset.reset: earliest}
