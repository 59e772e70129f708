claim: {delivery: at-least-once, order: key, allow: [lost-write]}
duration: 2s
producers: {rate: unlimited, config: {acks: 1, max.in.flight.requests.per.connection: 1}}
