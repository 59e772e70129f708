# A rolling upgrade keeps exactly-once.
#
# Assumption: an upgrade needs a quiet cluster.
# What happens: each node is stopped in order and comes back as the next version, only when all
# replicas are in sync.
# Change: nothing.
name: rolling-upgrade
claim: {delivery: exactly-once, order: key}
duration: 10s
cluster: {kafka: 4.0.1}
consumers: {commit: in-sink, sink: ledger}
faults:
  - {kind: rolling-restart, kafka: 4.3.1, at: 2s}
expect: {verdict: pass}
