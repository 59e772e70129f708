# What `ordeal audit` made of a service's properties.
name: audit
claim: {delivery: at-least-once, order: key}
duration: 8s
topic: {replicas: 3, config: {min.insync.replicas: 2, unclean.leader.election.enable: false}}
producers: {client: built-in, rate: 150, config: {acks: 1, enable.idempotence: false, retries: 2147483647, linger.ms: 5, batch.size: 16384, retry.backoff.ms: 100}}
consumers:
  - {client: built-in, commit: after-processing, config: {partition.assignment.strategy: range}}
faults:
  - {kind: delay, at: 0s, for: 4s, latency: 100ms, request: Produce}
  - {kind: inject-error, at: 500ms}
  - {kind: drop-ack, at: 1s}
  - {kind: inject-error, at: 1.5s}
  - {kind: drop-ack, at: 2s}
  - {kind: inject-error, at: 2.5s}
  - {kind: drop-ack, at: 3s}
  - {kind: crash-consumer, at: 500ms}
  - {kind: crash-consumer, at: 5s}
  - {kind: kill, at: 6s, for: 2s}
expect: {verdict: pass}
