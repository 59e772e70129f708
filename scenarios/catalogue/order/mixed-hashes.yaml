# Two services with different client libraries write the same keys.
#
# Assumption: a write that waits for the acknowledgement of another is processed after it.
# What happens: Java hashes with murmur2 and librdkafka with crc32, so each service has its own
# partition for a key. When one partition lags, the later write is processed first.
# Change: have every client use one hash (librdkafka: partitioner=murmur2_random).
name: mixed-hashes
claim: {delivery: at-least-once, order: key}
duration: 3s
producers:
  - {count: 1, rate: 500, partitioner: murmur2}
  - {count: 1, rate: 500, partitioner: crc32}
consumers:
  slow-partition: {partition: 0, delay: 1s}
expect: {verdict: violation, anomalies: [key-reorder], shows: [key-split]}
fix:
  producers: {partitioner: murmur2}
