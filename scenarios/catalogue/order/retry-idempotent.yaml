# With idempotence, retries neither reorder nor repeat.
#
# Assumption: the idempotent producer makes retries safe.
# What happens: it does. The broker refuses a batch that is out of sequence, and recognises one that
# it has.
# Change: nothing.
name: retry-idempotent
suites: [quick]
claim: {delivery: exactly-once, order: key}
duration: 3s
producers:
  config: {enable.idempotence: true, max.in.flight.requests.per.connection: 5}
consumers: {commit: in-sink, sink: ledger}
faults:
  - {kind: delay, request: Produce, latency: 40ms, at: 200ms, for: 3s}
  - {kind: inject-error, request: Produce, error: NOT_ENOUGH_REPLICAS, at: 1s, every: 700ms}
  - {kind: drop-ack, request: Produce, at: 1300ms, every: 700ms}
expect: {verdict: pass}
