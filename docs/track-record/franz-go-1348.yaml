# franz-go pull request 1348: a producer that takes over a transactional id dies if the coordinator is busy.
claim: {delivery: at-least-once, order: key, forbid: [client-died]}
duration: 5s
producers:
  client: franz-go@v1.21.3
  count: 1
  transactions: {records: 50}
faults:
  - {kind: crash-producer, at: 1s, every: 2s}
  - {kind: inject-error, request: InitProducerID, error: CONCURRENT_TRANSACTIONS, at: 900ms, every: 2s, count: 2}
expect: {anomalies: [client-died]}
fix:
  producers: {client: franz-go@v1.21.4}
