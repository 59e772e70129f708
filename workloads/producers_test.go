package workloads_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ordeal-harness/ordeal/scenarios"
)

func TestEachEntryHasItsOwnSettingsAndAllTheSharedOnes(t *testing.T) {
	given := load(t, "producers: [{count: 1, config: {acks: 1}}, {client: librdkafka, keys: 9, rate: 50}]")
	edited, err := given.Edit(func(*scenarios.Scenario) {})
	if err != nil {
		t.Fatal(err)
	}
	workload, err := edited.Workload.Using("java")
	if err != nil {
		t.Fatal(err)
	}
	h := workload.Header("run")
	for client, want := range map[string]string{
		"producer 1": "java 1 9 1000", "producer 2": "librdkafka all 9 50", "producer 3.2": "librdkafka all 9 50",
	} {
		of := func(name string) string { return h.ProducerSetting(client, name) }
		library, _, _ := strings.Cut(of("client"), "@")
		if got := strings.Join([]string{library, of("acks"), of("keys"), of("rate")}, " "); got != want {
			t.Errorf("%s has %q, want %q", client, got, want)
		}
	}
	if rate, _ := workload.Throughput(); rate != "1050" || given.Workload.Producers[0].Client != "" {
		t.Errorf("the rate is %s, and the given entries are %+v", rate, given.Workload.Producers)
	}
	if rest := given.Workload.Producers.Without(1); len(rest) != 1 || rest[0].Keys != 9 {
		t.Errorf("without the entry that gave the keys, they are %+v", rest)
	}
}

func TestALoneEntryIsTheSameAsAMapping(t *testing.T) {
	mapping, list := load(t, "producers: {rate: 5}").Workload, load(t, "producers: [{rate: 5}]").Workload
	if got, want := fmt.Sprint(list.Header("run")), fmt.Sprint(mapping.Header("run")); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if entries := list.Header("run").ProducerEntries(); len(entries) > 0 {
		t.Errorf("it has the entries %q", entries)
	}
}

func TestAListThatMakesNoSenseIsRefusedAtItsLine(t *testing.T) {
	const driven = "\napplication: {command: [x], drive: {http: 'http://127.0.0.1:{{port}}/'}}"
	for _, c := range []struct{ first, second, more, want string }{
		{"keys: 8", "keys: 9", "", ":4: producers.1.keys: it differs from producers.0.keys"},
		{"on-add-partitions: drain", "on-add-partitions: continue", "", ":4: producers.1.on-add-partitions: it"},
		{"record-size: 100", "record-size: 200", "", ":4: producers.1.record-size: it differs"},
		{"keys: 8", "key-names: [a]", "", ":3: producers.0.keys: it is 8, but key-names lists 1"},
		{"", "key-names: [a, a]", "", ":4: producers.1.key-names.1: "},
		{"", "ownership: exclusive", "", ":4: producers.1.ownership: the entries of a list write the same keys"},
		{"", "config: {acks: 1, enable.idempotence: true}", "", ":4: producers.1.config.acks: "},
		{"", "handover: {at: 1h}", "", ":4: producers.1.handover.at: "},
		{"", "record-key: none", "\ntopic: {config: {cleanup.policy: compact}}", ":4: producers.1.record-key: "},
		{"", "", driven, "a driven application is the only producer"},
		{"", "", strings.Repeat("\n- {}", 7), "the limit is 8"},
	} {
		text := fmt.Sprintf("claim: {order: key}\nproducers:\n- {%s}\n- {%s}%s", c.first, c.second, c.more)
		_, err := scenarios.Parse("own.yaml", []byte(text), scenarios.Options{})
		if !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("%s\ngives %v, want %s", text, err, c.want)
		}
	}
	empty := []byte("claim: {order: key}\nproducers: []")
	if _, err := scenarios.Parse("own.yaml", empty, scenarios.Options{}); err == nil {
		t.Error("an empty list is taken")
	}
}

func TestWhatAnEntrysClientLacksIsNamedWithItsIndex(t *testing.T) {
	for second, want := range map[string]string{
		"client: java, partitioner: crc32":                      "producers.1.partitioner: java has only",
		"client: kafka-go, config: {delivery.timeout.ms: 9000}": "producers.1.config.delivery.timeout.ms: ",
	} {
		if got := load(t, "producers: [{}, {"+second+"}]").Workload.Unfit("4.3.1"); !strings.HasPrefix(got, want) {
			t.Errorf("%s gives %q, want %q", second, got, want)
		}
	}
	uses := load(t, "producers: [{client: java}, {}, {client: sarama}]").Workload.DriverUses()
	if len(uses) != 2 || uses[0].Client.Name() != "java" || uses[1].Client.Name() != "sarama" {
		t.Errorf("the drivers are %+v", uses)
	}
}
