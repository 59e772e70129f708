package spec

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/mod/semver"

	"github.com/ordeal-harness/ordeal/drivers"
)

// Library is the value of `defaults` that leaves a client's settings to its library.
const Library = "library"

// pacing are the properties that a library gets even so. They decide how long a run takes.
var pacing = []string{
	"metadata.max.age.ms", "session.timeout.ms", "heartbeat.interval.ms", "max.poll.interval.ms",
	"rebalance.timeout.ms", "fetch.max.wait.ms", "enable.auto.commit",
}

func (p Producers) checkDefaults() error {
	usual, _, _ := Resolve(Producers{Transactions: p.Transactions}, nil)
	return firstBroken("producers", rule{
		!reflect.DeepEqual(p.Config, usual.Config) || p.Partitioner != usual.Partitioner || p.Transactions != nil,
		"defaults", "the library's defaults leave no room for config, partitioner or transactions: leave those out, or this",
	})
}

func (g Group) checkDefaults(path string) error {
	_, usual, _ := Resolve(Producers{}, []Group{{Commit: Auto, Config: ConsumerConfig{SessionTimeout: g.Config.SessionTimeout}}})
	return firstBroken(path, rule{
		!reflect.DeepEqual(g.Config, usual[0].Config), "defaults", "the library's defaults leave no room for config or commit: leave those out, or this",
	})
}

// properties lists a resolved `config` by Kafka's names.
func properties(config any, defaults string) map[string]string {
	given := map[string]string{}
	flatten(reflect.ValueOf(config), "", given)
	maps.DeleteFunc(given, func(name, _ string) bool { return defaults == Library && !slices.Contains(pacing, name) })
	return given
}

// BatchBytes is batch.size as a hard limit. Kafka lets one larger record through, and Go's libraries do not.
func (p Producers) BatchBytes() int {
	const keyAndHeaders = 512
	if name := p.Client.Name(); name == drivers.Java || name == drivers.Librdkafka {
		return p.Config.BatchSize
	}
	return max(p.Config.BatchSize, p.RecordSize+keyAndHeaders)
}

// Properties are what the producers' driver is told.
func (p Producers) Properties(partitioner string) map[string]string {
	given := properties(p.Config, p.Defaults)
	if given["acks"] == string(AcksAll) {
		given["acks"] = "-1"
	}
	if p.Defaults != Library {
		given["partitioner"], given["batch.size"] = partitioner, strconv.Itoa(p.BatchBytes())
	}
	if p.Transactions == nil {
		delete(given, "transaction.timeout.ms")
	}
	return given
}

// Properties are what the group's driver is told.
func (g Group) Properties() map[string]string {
	given := properties(g.Config, g.Defaults)
	if g.Config.Protocol != NewProtocol {
		delete(given, "group.protocol") // older libraries do not know it
	}
	return given
}

// lacks says whether a library's list, in a table, is without a value.
func lacks(table map[string]string, c drivers.Client, value string) bool {
	return !slices.Contains(strings.Fields(table[c.Name()]), value)
}

// Unfit says why resolved producers cannot run with their client, or returns nil.
func (p Producers) Unfit() error {
	if !p.Client.Driven() {
		return firstBroken("producers", rule{p.Defaults == Library, "defaults", "the built-in client has Ordeal's defaults: choose a library with --client"})
	}
	partitioners := map[string]string{
		drivers.Java: "murmur2 round-robin sticky", drivers.Librdkafka: "murmur2 crc32 fnv1a sticky", drivers.FranzGo: "murmur2 crc32 round-robin sticky",
		drivers.Sarama: "murmur2 crc32 fnv1a round-robin", drivers.KafkaGo: "murmur2 crc32 fnv1a round-robin",
	}
	if p.Client.Name() == drivers.Java && semver.Compare("v"+p.Client.Version(), "v3.3.0") < 0 {
		partitioners[drivers.Java] = "murmur2 round-robin" // it would ignore partitioner.ignore.keys
	}
	only, has := "only the built-in client can do this", p.Client.Name()+" has only "+partitioners[p.Client.Name()]
	return firstBroken("producers",
		rule{lacks(partitioners, p.Client, p.Partitioner), "partitioner", has},
		rule{p.Handover != nil && lacks(partitioners, p.Client, p.Handover.Partitioner), "handover.partitioner", has},
		rule{p.OnAddPartitions == "drain", "on-add-partitions", only},
		rule{p.Transactions != nil && p.Client.Name() == drivers.KafkaGo, "transactions", "kafka-go has none"},
	)
}

// Unfit says why a resolved group cannot run with its client, or returns nil.
func (g Group) Unfit() error {
	if !g.Client.Driven() {
		return firstBroken("consumers", rule{g.Defaults == Library, "defaults", "the built-in client has Ordeal's defaults: choose a library with --client"})
	}
	const classic = "range round-robin sticky cooperative-sticky"
	assignors := map[string]string{
		drivers.Java: classic + " consumer", drivers.Librdkafka: "range round-robin cooperative-sticky consumer",
		drivers.FranzGo: classic, drivers.Sarama: "range", drivers.KafkaGo: "range round-robin",
	}
	only, assignor := "only the built-in client can do this", cmp.Or(string(g.Config.Assignor), g.Config.Protocol)
	return firstBroken("consumers",
		rule{g.Membership == Manual, "membership", only},
		rule{g.Commit == InSink || g.Commit == Transactional, "commit", only},
		rule{g.Output != "", "output", only},
		rule{g.OnFailure == RetryTopic || g.OnFailure == Replay, "on-failure", only},
		rule{g.Rewind != nil, "rewind", only},
		rule{g.Membership == Static && g.Client.Name() == drivers.KafkaGo, "membership", "kafka-go has no static members"},
		rule{lacks(assignors, g.Client, assignor), "config", "the driver of " + g.Client.Name() + " cannot rebalance by " + assignor},
	)
}
