package main

import "testing"

func TestWhatADriverCannotDoIsRefused(t *testing.T) {
	const transactional = "consumers: {commit: transactional, output: out}"
	for _, c := range []struct{ client, section, words string }{
		{"sarama@v1.36.0", "", "choose v1.37.0 or later"},
		{"kafka-go@v0.4.38", "producers: {client: built-in}", "choose v0.4.39 or later"},
		{"sarama@v1.50.1", transactional, "does not support transactional-commit"},
		{"kafkajs", transactional, "does not support transactional-commit"},
		{"java", "consumers: {commit: in-sink, config: {auto.offset.reset: latest}}", "must start at the earliest"},
		{"kafka-go", "consumers: {rewind: {}}", "does not support seek"},
		{"franz-go@v1.21.7", "consumers: {config: {group.protocol: consumer}}", "cannot rebalance by consumer"},
		{"kafkajs", "consumers: {config: {partition.assignment.strategy: range}}", "cannot rebalance by range"},
		{"kafkajs", "producers: {client: built-in, config: {compression.type: lz4}}", "kafkajs has only none gzip"},
	} {
		expectRefusal(t, c.client, c.section, c.words)
	}
	expect(t, 2, "choose v1.37.0 or later", "driver", "test", "sarama@v1.36.0")
}

func TestADriverCopiesInTransactions(t *testing.T) {
	t.Parallel()
	file := scenario(t, `
claim: {delivery: exactly-once, order: key}
duration: 1s
producers: {client: built-in}
consumers: {count: 1, commit: transactional, output: out, abort-percent: 40}`)
	expect(t, 0, "of them by consumers", embedded(t, "run", file, "--client", "franz-go@1.22.4")...)
}

// The sink has no fence, so only the member can keep what it holds from being applied again.
func TestADriverResumesAtTheOffsetsInItsSink(t *testing.T) {
	t.Parallel()
	file := scenario(t, `
claim: {order: none}
duration: 1s
producers: {client: built-in}
consumers: {count: 1, commit: in-sink, sink: ledger, unfenced: true}
faults: [{kind: scale-consumers, at: 400ms}]`)
	o := invoke(t.Context(), embedded(t, "run", file, "--client", "franz-go@1.22.4", "--json")...)
	if found := anomalyKinds(t, o); found["redelivery"] || o.code != 0 {
		t.Errorf("exit %d with %v", o.code, found)
	}
}
