# A group that is down for longer than the retention loses records.
#
# Assumption: Kafka keeps a record until it has been consumed.
# What happens: retention goes by age alone. The group comes back to find its offset gone, and
# auto.offset.reset moves it on without an error.
# Change: a retention that outlasts any outage.
name: retention-outage
claim: {delivery: at-least-once, order: key}
duration: 8s
topic:
  config: {retention.ms: 2000}
producers: {rate: 500}
consumers: {count: 1}
faults:
  - {kind: crash-consumer, at: 1s, for: 5s}
expect: {verdict: violation, anomalies: [lost-delivery]}
fix:
  topic:
    config: {retention.ms: 604800000}
