claim: {order: key}
duration: 400ms
producers: {rate: 200, keys: 4}
faults:
  - kind: command
    at: 50ms
    for: 200ms
    run: [sh, -c, 'for N in 1 2; do echo "$2" ${N}; done > seen', sh, --token, zq7plant-old]
    repair: ["true"]
