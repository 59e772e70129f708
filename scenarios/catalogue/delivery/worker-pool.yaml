# A worker pool undoes the order that Kafka kept.
#
# Assumption: the records arrive in order, so they are processed in order.
# What happens: any free worker takes the next record, and a quick one overtakes a slow one.
# Change: choose the worker by key.
name: worker-pool
claim: {delivery: at-least-once, order: key}
duration: 3s
producers: {keys: 8}
consumers: {processing: pool, workers: 8, work: 3ms}
expect: {verdict: violation, anomalies: [key-reorder]}
fix:
  consumers: {processing: keyed-pool}
