# A group that reads from followers loses nothing when its follower lags and dies.
#
# Assumption: reading from the nearest replica risks stale or missing records.
# What happens: a follower serves only what is committed. When it is cut from the leaders the group
# waits, or goes back to them, and it carries on at the same offsets.
# Change: nothing.
name: follower-fetch
claim: {delivery: at-least-once, order: key}
duration: 12s
cluster: {racks: [a, b, c]}
topic: {partitions: 6}
producers: {rate: 500}
consumers: {config: {client.rack: b}}
faults:
  - {kind: isolate, target: "rack:b", from: brokers, at: 3s, for: 6s}
  - {kind: kill, target: "rack:b", at: 8s, for: 3s}
expect: {verdict: pass}
