# A short retention loses nothing for a group that keeps up.
#
# Assumption: with a retention of seconds, a failover must cost records.
# What happens: Kafka removes records all through the run, and each has been processed by then.
# Change: nothing, as long as the retention outlasts the group's longest outage.
name: retention-kept-up
claim: {delivery: at-least-once, order: key}
duration: 20s
topic:
  config: {retention.ms: 15000}
producers: {rate: 500}
faults:
  - {kind: kill, target: leader, at: 2s, for: 2s}
  - {kind: kill, target: group-coordinator, at: 16s, for: 2s}
expect: {verdict: pass}
