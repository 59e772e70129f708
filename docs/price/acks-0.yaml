claim: {delivery: at-most-once, order: key}
duration: 2s
producers: {rate: unlimited, config: {acks: 0}}
consumers: {commit: before-processing}
