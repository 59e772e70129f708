# Auto-commit repeats all since the last tick of its timer.
#
# Assumption: offsets are committed for me, so each record is processed once.
# What happens: a crash comes after processing and before the timer, and the ledger gets those
# records again.
# Change: store the offsets in the sink, in the same transaction as the effects.
name: auto-commit-repeats
claim: {delivery: exactly-once, order: key}
duration: 3s
consumers:
  commit: auto
  sink: ledger
  config: {auto.commit.interval.ms: 60000} # a tick during a batch would make some libraries lose it instead
faults:
  - {kind: crash-consumer, at: 1s, every: 3s}
expect: {verdict: violation, anomalies: [redelivery]}
fix:
  consumers: {commit: in-sink}
