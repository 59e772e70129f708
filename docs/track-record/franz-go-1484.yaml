# franz-go issue 1484: a record is acknowledged and never written.
#
# A batch is written, its response is lost, and its retry is rejected. The client gives up on the batch and
# reuses its sequence numbers, so the broker drops the next batch of the same size as a duplicate.
claim: {delivery: at-least-once, order: key}
duration: 6s
topic: {partitions: 1}
producers:
  client: franz-go@v1.22.1
  count: 1
  rate: 4
  config: {retries: 1, linger.ms: 0, retry.backoff.ms: 10}
faults:
  - {kind: drop-ack, request: Produce, at: 1s, every: 1500ms}
  - {kind: inject-error, request: Produce, when: repair, at: 500ms, every: 1500ms, for: 200ms}
expect: {anomalies: [lost-write]}
fix:
  producers: {client: franz-go@v1.22.2}
