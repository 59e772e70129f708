claim: {delivery: at-least-once, order: key}
duration: 2s
producers: {rate: unlimited}
topic: {config: {flush.messages: 1}}
