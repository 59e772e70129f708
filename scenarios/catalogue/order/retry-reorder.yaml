# A retry without idempotence lands behind later records.
#
# Assumption: retries only make a producer more reliable.
# What happens: five requests are in flight. The first is refused and the others are written, so its
# retry comes last.
# Change: turn idempotence on.
name: retry-reorder
suites: [quick]
claim: {delivery: at-least-once, order: key}
duration: 3s
producers:
  config: {enable.idempotence: false, max.in.flight.requests.per.connection: 5}
faults:
  - {kind: delay, request: Produce, latency: 40ms, at: 200ms, for: 3s}
  - {kind: inject-error, request: Produce, error: NOT_ENOUGH_REPLICAS, at: 1s, every: 700ms}
expect: {verdict: violation, anomalies: [write-reorder]}
fix:
  producers:
    config: {enable.idempotence: true}
