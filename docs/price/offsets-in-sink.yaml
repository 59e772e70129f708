claim: {delivery: exactly-once, order: key}
duration: 2s
producers: {rate: unlimited}
consumers: {commit: in-sink, sink: ledger}
