# Every group gets every record, and can read it again.
#
# Assumption: consuming a record uses it up.
# What happens: each group has its own position. One seeks back on purpose, which repeats records
# for it alone.
# Change: nothing.
name: broadcast
claim: {delivery: at-least-once, order: key}
duration: 3s
consumers:
  - {name: billing, count: 3}
  - {name: audit, count: 1, rewind: {records: 100}}
expect: {verdict: pass, shows: [redelivery]}
