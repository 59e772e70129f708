# sarama: once a batch of a transaction has failed, the sends behind it use up all their retries before they end.
#
# It takes the transaction's error for a broken connection. AbortTxn waits for those sends, so with many retries the
# producer stands still.
claim: {delivery: at-least-once, order: key}
duration: 8s
producers:
  client: sarama@v1.62.0
  count: 1
  rate: 500
  transactions: {records: 50}
  config: {retries: 10000, linger.ms: 0}
faults:
  - {kind: delay, request: Produce, latency: 100ms, at: 0s, for: 8s}
  - {kind: inject-error, request: Produce, error: INVALID_RECORD, at: 1s, every: 1s}
expect: {anomalies: [stall]}
fix:
  producers:
    config: {retries: 3}
