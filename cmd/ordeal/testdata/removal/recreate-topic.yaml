# The topic is deleted and created again under load.
claim: {delivery: at-least-once, order: key}
duration: 3s
topic: {partitions: 2}
producers: {rate: 300}
consumers: {count: 1}
faults:
  - {kind: recreate-topic, at: 1s}
