# Two client libraries put one key in different partitions.
#
# Assumption: the same key gets the same partition, whichever client sends it.
# What happens: Java hashes with murmur2 and librdkafka with crc32. When one takes over from the
# other, keys move, and their new records overtake the old.
# Change: have every client use one hash (librdkafka: partitioner=murmur2_random).
name: mixed-hashers
claim: {delivery: at-least-once, order: key}
duration: 8s
producers:
  partitioner: murmur2
  handover: {partitioner: crc32}
consumers:
  slow-partition: {partition: 0, delay: 5s} # longer than the successor takes to start, if it is a driver
expect: {verdict: violation, anomalies: [key-reorder], shows: [key-split]}
fix:
  producers:
    handover: {partitioner: murmur2}
