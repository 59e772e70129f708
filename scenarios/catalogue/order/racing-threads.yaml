# Threads that share a producer race for the partition.
#
# Assumption: the producer is thread-safe, so it keeps the order.
# What happens: it keeps the order in which threads reach it, which is not the order in which they
# got their records.
# Change: send a key's records from one thread.
name: racing-threads
claim: {delivery: at-least-once, order: key}
duration: 3s
producers: {count: 1, threads: 4, keys: 4, rate: 2000}
expect: {verdict: violation, anomalies: [write-reorder]}
fix:
  producers: {threads: 1}
