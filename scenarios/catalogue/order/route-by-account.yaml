# A custom partitioner on the account keeps each account in order.
#
# Assumption: any partitioner will do if one account always goes to one partition.
# What happens: it does, even when one partition is slow.
# Change: nothing.
name: route-by-account
claim: {delivery: at-least-once, order: key}
duration: 3s
topic: {partitions: 2}
producers: {partitioner: by-entity, payload: amounts}
consumers:
  sink: ledger
  slow-partition: {partition: 0, delay: 300ms}
expect: {verdict: pass}
