# Committing before processing loses records, and repeats none.
#
# Assumption: commit before processing is at-most-once.
# What happens: it is, if the commit is confirmed first and a batch is finished before its partition
# is given up. A crash between the two drops the batch.
# Change: nothing, if a lost record is better than a repeated one.
name: commit-before
claim: {delivery: at-most-once, order: key}
duration: 3s
consumers: {commit: before-processing}
faults:
  - {kind: crash-consumer, at: 1s, every: 3s}
expect: {verdict: pass, shows: [lost-delivery]}
