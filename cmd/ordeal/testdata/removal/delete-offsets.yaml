# The group's offsets vanish, and it starts again at the end.
claim: {delivery: at-least-once, order: key}
duration: 3s
topic: {partitions: 2}
producers: {rate: 300}
consumers: {count: 1, config: {auto.offset.reset: latest}}
faults:
  - {kind: delete-offsets, at: 1s}
