claim: {delivery: at-least-once, order: total}
duration: 2s
producers: {rate: unlimited}
topic: {partitions: 1}
