claim: {delivery: at-least-once, order: none}
duration: 3s
producers: {rate: 100}
consumers:
  commit: auto
  processing: pool
  work: 150ms
  config: {auto.commit.interval.ms: 200}
faults:
  - {kind: crash-consumer, at: 1s, every: 3s}
expect: {verdict: violation, anomalies: [lost-delivery]}
