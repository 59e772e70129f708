# Committing after processing repeats records, and loses none.
#
# Assumption: commit after processing is at-least-once.
# What happens: it is. A consumer that crashes between the two leaves its batch to be processed
# again.
# Change: nothing, if your effects can be repeated. Otherwise see idempotent-sink.
name: commit-after
suites: [quick]
claim: {delivery: at-least-once, order: key}
duration: 3s
consumers: {commit: after-processing}
faults:
  - {kind: crash-consumer, at: 1s, every: 3s}
expect: {verdict: pass, shows: [redelivery]}
