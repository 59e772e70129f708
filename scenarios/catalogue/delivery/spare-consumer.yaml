# A consumer beyond the number of partitions is a spare.
#
# Assumption: more consumers mean more throughput.
# What happens: three partitions keep three busy, and unevenly: these twelve keys land 5, 2 and 5.
# The fourth is idle until one crashes, and then takes over in order.
# Change: nothing. Add partitions, not consumers, for throughput.
name: spare-consumer
claim: {delivery: at-least-once, order: key}
duration: 5s
topic: {partitions: 3}
producers:
  key-names: [s01, s02, s03, s04, s05, s06, s07, s08, s09, s10, s11, s12]
  partitioner: crc32
consumers: {count: 4}
faults:
  - {kind: crash-consumer, at: 1s, for: 4s}
expect: {verdict: pass}
