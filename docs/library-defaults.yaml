# Tests the guarantees of a client library's default settings. Choose the library with --client.
name: library-defaults
claim: {delivery: at-least-once, order: key}
duration: 20s
producers: {defaults: library, rate: 2000}
consumers: {defaults: library}
faults:
  - {kind: delay, request: Produce, latency: 40ms, at: 0s, for: 5s}
  - {kind: inject-error, request: Produce, at: 500ms, every: 1s, for: 500ms, count: 1}
  - {kind: drop-ack, request: Produce, at: 1s, every: 2s, for: 500ms, count: 1}
  - {kind: crash-consumer, at: 1s, every: 8s}
  - {kind: isolate, target: leader, from: brokers, at: 12s, for: 3s}
  - {kind: kill, target: leader, at: 13s, for: 4s}
