# One bad disk loses nothing.
#
# Assumption: a disk that is slow, fails or fills takes its broker's records with it.
# What happens: a slow disk holds writes up. A broker whose only disk fails or fills exits, its
# followers take over, and it catches up when it is back.
# Change: nothing. Every write is flushed here, so that each meets the disk.
name: bad-disk
claim: {delivery: at-least-once, order: key}
duration: 18s
topic:
  config: {flush.messages: 1}
producers: {rate: 500}
faults:
  - {kind: slow-disk, target: 1, latency: 300ms, at: 1s, for: 2s}
  - {kind: disk-error, target: 1, at: 4s}
  - {kind: disk-full, target: 1, at: 14s}
expect: {verdict: pass}
