# Routing by record type lets a debit overtake its credit.
#
# Assumption: a partition for credits and one for debits is a tidy design.
# What happens: each account is now in two partitions. When the credits' partition is slow, debits
# reach the ledger first.
# Change: route by account.
name: route-by-type
claim: {delivery: at-least-once, order: key}
duration: 3s
topic: {partitions: 2}
producers: {partitioner: by-type, payload: amounts}
consumers:
  sink: ledger
  slow-partition: {partition: 0, delay: 300ms}
expect: {verdict: violation, anomalies: [key-reorder], shows: [key-split]}
fix:
  producers: {partitioner: by-entity}
