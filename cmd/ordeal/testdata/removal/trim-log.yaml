# The log is trimmed while the group is down.
claim: {delivery: at-least-once, order: key}
duration: 3s
topic: {partitions: 2}
producers: {rate: 300}
consumers: {count: 1}
faults:
  - {kind: crash-consumer, at: 500ms, for: 2s}
  - {kind: trim-log, at: 2s}
