# Without a controlled shutdown, each restart stops writes for a broker's session.
#
# Assumption: a broker that is stopped in order is replaced as a leader at once.
# What happens: it leaves without a word to the controller, and keeps its partitions until its
# session ends. No record is lost, so only the bound on the stall shows it.
# Change: controlled.shutdown.enable=true, with which the session's length does not matter here.
name: restart-uncontrolled
claim: {delivery: at-least-once, order: key, max-unavailable: 10s}
duration: 6s
cluster:
  config: {controlled.shutdown.enable: false, broker.session.timeout.ms: 18000}
producers: {rate: 200}
faults:
  - {kind: rolling-restart, at: 2s, config: {num.replica.fetchers: 4}}
expect: {verdict: violation, anomalies: [unavailable]}
fix:
  cluster:
    config: {controlled.shutdown.enable: true}
