# sarama issue 3354: records that wait behind a retry get no sequence number, so the broker refuses them.
claim: {delivery: at-least-once, order: none, forbid: [failed-send]}
duration: 3s
producers:
  client: sarama@v1.46.2
  count: 1
  config: {enable.idempotence: true, max.in.flight.requests.per.connection: 1}
faults:
  - {kind: inject-error, request: Produce, error: NOT_LEADER_OR_FOLLOWER, at: 1s, every: 700ms}
expect: {anomalies: [failed-send]}
fix:
  producers: {client: sarama}
