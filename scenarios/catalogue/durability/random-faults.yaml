# A safe set-up survives a seeded mix of all the faults that it should.
#
# Assumption: the safe settings hold whatever breaks, one thing at a time.
# What happens: faults of every layer follow each other, each once the cluster is healthy again. Each
# seed draws another order; a longer --duration reaches more of it.
# Change: nothing.
name: random-faults
claim: {delivery: exactly-once, order: key}
duration: 45s
cluster: {brokers: 4}
producers:
  config: {enable.idempotence: true}
consumers: {count: 3, commit: in-sink, sink: ledger}
faults:
  - {kind: mix}
expect: {verdict: pass}
