# Transactions stay exactly-once when brokers' clocks are minutes off.
#
# Assumption: transactions have time-outs, so they need the right time.
# What happens: a coordinator whose clock jumps ahead aborts open transactions early, and their work
# is done again. Order and fencing rest on offsets and epochs.
# Change: nothing.
name: clock-skew
claim: {delivery: exactly-once, order: key}
duration: 12s
producers: {rate: 500}
consumers:
  - {name: copier, output: copies, commit: transactional, abort-percent: 10}
  - {name: reader, input: copies, commit: in-sink, sink: ledger, spared: true}
faults:
  - {kind: clock-skew, target: transaction-coordinator, by: 5m, at: 1s, for: 3s}
  - {kind: clock-skew, target: leader, by: -5m, at: 6s, for: 3s}
expect: {verdict: pass}
