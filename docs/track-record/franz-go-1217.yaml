# franz-go issue 1217: a batch that timed out is taken as not written, and the next is acknowledged in its place.
#
# The broker appends a batch and answers with an error. The client gives it up and reuses its sequence numbers, so the
# broker takes the next batch for a duplicate.
claim: {delivery: at-least-once, order: key}
duration: 6s
topic: {partitions: 1}
producers:
  client: franz-go@v1.20.6
  count: 1
  rate: 4
  config: {retries: 1, linger.ms: 0, retry.backoff.ms: 10}
faults:
  - {kind: inject-error, request: Produce, error: REQUEST_TIMED_OUT, at: 500ms, every: 1s, count: 2}
expect: {anomalies: [lost-write]}
fix:
  producers: {client: franz-go@v1.20.7}
