# A compacted topic keeps each key's last value.
#
# Assumption: a table can be rebuilt from a compacted topic, whatever the brokers went through.
# What happens: older values vanish, and a reader that starts late ends with each key's last status,
# and without the keys that were deleted.
# Change: nothing. Keep delete.retention.ms long.
name: compacted
claim: {delivery: at-least-once, order: key, forbid: [wrong-state]}
duration: 10s
topic:
  config: {cleanup.policy: compact}
producers: {rate: 500, keys: 200, delete-percent: 10}
consumers:
  - {name: live}
  - {name: rebuild, count: 1, start-at: 8s, sink: status, spared: true}
faults:
  - {kind: kill, target: leader, at: 2s, for: 2s}
  - {kind: kill, target: follower, at: 8s, for: 1s}
expect: {verdict: pass}
