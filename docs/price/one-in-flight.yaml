claim: {delivery: at-least-once, order: key}
duration: 2s
producers: {rate: unlimited, config: {enable.idempotence: false, max.in.flight.requests.per.connection: 1}}
