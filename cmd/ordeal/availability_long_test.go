//go:build long

package main

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/ordeal-harness/ordeal/history"
)

// mostUnanswered returns how many sends waited at once, at most.
func mostUnanswered(t *testing.T, dir string) (most int) {
	r, err := history.Open(filepath.Join(dir, "history.ordeal"))
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	waiting := 0
	for events, err := r.Next(); err == nil; events, err = r.Next() {
		for _, e := range events {
			waiting += map[history.Type]int{history.Send: 1, history.Sent: -1}[e.Type]
			most = max(most, waiting)
		}
	}
	return most
}

func TestACutIsMeasuredWhenTheBufferIsFull(t *testing.T) {
	daemon(t)
	for _, on := range []func(*testing.T, ...string) []string{embedded, onDocker} {
		const buffer, dueInTheCut = 50_000, 80_000
		most := mostUnanswered(t, measuresACut(t, on, "{rate: 20000, count: 1}"))
		if t.Log(most, "sends waited at once"); most < buffer || most > (buffer+dueInTheCut)/2 {
			t.Error("the producer was not blocked by its buffer")
		}
	}
}

func TestACutIsMeasuredOnRealKafka(t *testing.T) {
	daemon(t)
	measuresACut(t, onDocker, "{rate: 200}")
}

func TestALongOutageIsUnavailable(t *testing.T) {
	expect(t, 1, "unavailable", embedded(t, "run", scenario(t, `
claim: {delivery: at-least-once, order: key, max-unavailable: 10s}
duration: 18s
producers: {rate: 200}
faults: [{kind: cut-clients, target: all, at: 2s, for: 15s}]`))...)
}

// Each library that can is served by a follower, of old partitions and of new ones that Kafka places.
func TestEachLibraryFetchesFromAFollower(t *testing.T) {
	daemon(t)
	file := scenario(t, `
claim: {order: partition}
duration: 5s
cluster: {racks: [a, b, c]}
producers: {rate: 200}
consumers:
  - {name: java, client: java, config: {client.rack: a}}
  - {name: librdkafka, client: librdkafka, config: {client.rack: b}}
  - {name: kafkajs, client: kafkajs, config: {client.rack: c}}
faults: [{kind: add-partitions, to: 6, at: 1s}]`)
	expect(t, 0, "followers served", onDocker(t, "run", file)...)
	expect(t, 0, "followers served", onDocker(t, "run", scenario(t, `
claim: {order: key}
duration: 3s
cluster: {racks: [a, b, c]}
consumers:
  - {name: franz-go, client: franz-go, config: {client.rack: a}}
  - {name: sarama, client: sarama, config: {client.rack: b}}`))...)
}

func TestARackThatOnlyLeadersServeIsInconclusive(t *testing.T) {
	daemon(t)
	expect(t, 3, "no follower in that rack", onDocker(t, "run", scenario(t, `
claim: {order: key}
duration: 3s
cluster: {racks: [a]}
consumers: {config: {client.rack: a}}`))...)
}

// Kafka 4 passes over a setting that only Kafka 3 had.
func TestARestartLandsOnlyIfTheBrokerRunsWithItsSettings(t *testing.T) {
	daemon(t)
	for config, want := range map[string]int{"num.io.threads: 3": 0, "leader.imbalance.per.broker.percentage: 3": 3} {
		o := expect(t, want, "", onDocker(t, "run", "--json", scenario(t, "claim: {order: key}\nduration: 3s\n"+
			"faults: [{kind: rolling-restart, target: leader, config: {"+config+"}}]"))...)
		proof := o.result(t).Faults[0].Firings[0].Proof
		if strings.Contains(proof, "came back with num.io.threads=3") != (want == 0) {
			t.Error(proof)
		}
	}
}
