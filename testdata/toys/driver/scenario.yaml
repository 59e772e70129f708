claim: {order: key}
duration: 1s
producers: {client: toy, count: 1}
