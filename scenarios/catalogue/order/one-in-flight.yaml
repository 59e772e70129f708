# One request in flight keeps the order, but still duplicates.
#
# Assumption: max.in.flight.requests.per.connection=1 makes retries safe.
# What happens: nothing can overtake a retry, but a lost acknowledgement still writes a batch twice.
# Change: turn idempotence on if duplicates matter. It is faster too.
name: one-in-flight
claim: {delivery: at-least-once, order: key}
duration: 3s
producers:
  config: {enable.idempotence: false, max.in.flight.requests.per.connection: 1}
faults:
  - {kind: delay, request: Produce, latency: 40ms, at: 200ms, for: 3s}
  - {kind: inject-error, request: Produce, error: NOT_ENOUGH_REPLICAS, at: 1s, every: 700ms}
  - {kind: drop-ack, request: Produce, at: 1300ms, every: 700ms}
expect: {verdict: pass, shows: [duplicate-write]}
