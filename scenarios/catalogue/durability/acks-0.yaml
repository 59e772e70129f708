# With acks=0, a dying broker takes writes with it.
#
# Assumption: the send succeeded, so Kafka has the record.
# What happens: success means only that the record was written to a socket. Nobody was reading the
# other end.
# Change: acks=all.
name: acks-0
suites: [quick]
claim: {delivery: at-least-once, order: key}
duration: 4s
producers:
  rate: 2000
  config: {acks: 0, linger.ms: 0}
faults:
  - {kind: kill, target: leader, at: 1s, for: 2s}
expect: {verdict: violation, anomalies: [lost-write]}
fix:
  producers:
    config: {acks: all}
