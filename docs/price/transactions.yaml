claim: {delivery: exactly-once, order: key}
duration: 2s
producers: {rate: unlimited}
consumers: [{output: copies, commit: transactional}, {input: copies, commit: in-sink}]
