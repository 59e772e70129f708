claim: {delivery: at-most-once, order: key}
duration: 2s
producers: {rate: unlimited}
consumers: {commit: before-processing}
