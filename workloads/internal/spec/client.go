package spec

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/ordeal-harness/ordeal/drivers"
	"github.com/ordeal-harness/ordeal/internal/util/keyerr"
)

// Library is the value of `defaults` that leaves a client's settings to its library.
const Library = "library"

// alwaysGiven are the properties that a driver gets even with the library's defaults. They decide how
// long a run takes, who commits, and where the client is.
var alwaysGiven = []string{
	"metadata.max.age.ms", "session.timeout.ms", "heartbeat.interval.ms", "max.poll.interval.ms",
	"rebalance.timeout.ms", "fetch.max.wait.ms", "enable.auto.commit", "client.rack",
}

const (
	onlyBuiltIn  = "only the built-in client can do this"
	needsLibrary = "the built-in client has Ordeal's defaults: choose a library with --client"
)

func (p Producers) checkDefaults() error {
	usual, _, _ := Resolve(Producers{Transactions: p.Transactions}, nil)
	configured := !reflect.DeepEqual(p.Config, usual.Config) || p.Partitioner != usual.Partitioner
	return firstBroken("producers", rule{
		configured || p.Transactions != nil, "defaults",
		"the library's defaults leave no room for config, partitioner or transactions: leave those out, or this",
	})
}

func (g Group) checkDefaults(path string) error {
	plain := Group{Commit: Auto, Config: ConsumerConfig{SessionTimeout: g.Config.SessionTimeout, Rack: g.Config.Rack}}
	_, usual, _ := Resolve(Producers{}, []Group{plain})
	return firstBroken(path, rule{
		!reflect.DeepEqual(g.Config, usual[0].Config), "defaults",
		"the library's defaults leave no room for config or commit: leave those out, or this",
	})
}

// properties lists a resolved `config` by Kafka's names.
func properties(config any, defaults string) map[string]string {
	given := valuesByKey(config)
	if defaults == Library {
		maps.DeleteFunc(given, func(name, _ string) bool { return !slices.Contains(alwaysGiven, name) })
	}
	return given
}

// BatchBytes is batch.size for the producers' client. Where that is a hard limit, one record must fit.
func (p Producers) BatchBytes() int {
	const keyAndHeaders = 512
	if p.Client.Manifest().Producer.SoftBatchSize {
		return p.Config.BatchSize
	}
	return max(p.Config.BatchSize, p.RecordSize+keyAndHeaders)
}

// Properties are what the producers' driver is given.
func (p Producers) Properties(partitioner string) map[string]string {
	given := properties(p.Config, p.Defaults)
	if given["acks"] == string(AcksAll) {
		given["acks"] = "-1"
	}
	if p.Defaults != Library {
		given["partitioner"] = partitioner
	}
	if given["batch.size"] != "" {
		given["batch.size"] = strconv.Itoa(p.BatchBytes())
	}
	if p.Transactions == nil {
		delete(given, "transaction.timeout.ms")
	}
	return given
}

// Properties are what the group's driver is given.
func (g Group) Properties() map[string]string {
	given := properties(g.Config, g.Defaults)
	if g.Shares() {
		maps.DeleteFunc(given, func(name, _ string) bool { return !slices.Contains(shareProperties, name) })
	}
	if g.Config.Protocol != NewProtocol {
		delete(given, "group.protocol") // older libraries do not know it
	}
	return given
}

// OutputProperties are those of the producer with which the group's driver writes its output, or nil if it has none.
// That producer is as safe as its library allows.
func (g Group) OutputProperties(transactionalID string) map[string]string {
	if g.Output == "" {
		return nil
	}
	p := Producers{Client: g.Client, Config: ProducerConfig{
		Linger:          new(0),
		RequestTimeout:  g.Config.RequestTimeout,
		DeliveryTimeout: max(g.Config.RequestTimeout, defaultDeliveryTimeout),
		RetryBackoff:    g.Config.RetryBackoff,
		MetadataMaxAge:  g.Config.MetadataMaxAge,
	}}
	if g.Commit == Transactional {
		p.Transactions = &Transactions{}
	}
	p, _, _ = Resolve(p, nil) // these values do not contradict each other
	given := p.Properties(g.Client.Manifest().Producer.KeyHash())
	if g.Commit == Transactional {
		given[drivers.Transactions] = transactionalID
	}
	return given
}

// DriverUses describes resolved producers' drivers, before and after a handover. A placeholder stands
// for the transactional id, which only a run has.
func (p Producers) DriverUses() (uses []drivers.Use) {
	partitioners := []string{p.Partitioner}
	if p.Handover != nil {
		partitioners = append(partitioners, p.Handover.Partitioner)
	}
	for _, partitioner := range slices.Compact(partitioners) {
		given := p.Properties(partitioner)
		if p.Transactions != nil {
			given[drivers.Transactions] = "transactional-id"
		}
		uses = append(uses, drivers.Use{Client: p.Client, Role: drivers.AsProducer, Properties: given})
	}
	return uses
}

// DriverUse describes a resolved group's drivers. A placeholder stands for a static member's id.
func (g Group) DriverUse() drivers.Use {
	given := g.Properties()
	if g.Membership == Static {
		given[drivers.StaticMembership] = "instance-id"
	}
	if g.Shares() {
		return drivers.Use{Client: g.Client, Role: drivers.AsShareConsumer, Properties: given}
	}
	output := g.OutputProperties("transactional-id")
	return drivers.Use{Client: g.Client, Role: drivers.AsConsumer, Properties: given, Output: output}
}

// addManifestSettings adds to a history's settings what only the client's manifest says. The checker
// has the manifests of the listed libraries, and not that of a user's own driver.
func (p Producers) addManifestSettings(settings map[string]string) {
	manifest := p.Client.Manifest()
	if p.Client.IsExec() && p.Defaults == Library {
		maps.Copy(settings, manifest.Defaults.OfProducer())
	}
	if manifest.Producer.Lacks(drivers.Idempotence) {
		settings[drivers.Idempotence] = "false"
	}
}

// addManifestSettings is that of Producers, for a group.
func (g Group) addManifestSettings(settings map[string]string) {
	if !g.Client.IsExec() {
		return
	}
	manifest := g.Client.Manifest()
	if g.Defaults == Library {
		maps.Copy(settings, manifest.Defaults.OfConsumer())
	}
	if g.Commit == Auto && manifest.Consumer.AutoCommit != "" {
		settings[drivers.AutoCommitSetting] = string(manifest.Consumer.AutoCommit)
	}
}

// Unfit says why resolved producers cannot run with their client, or returns nil.
func (p Producers) Unfit() error {
	if !p.Client.Driven() {
		return firstBroken("producers", rule{p.Defaults == Library, "defaults", needsLibrary})
	}
	if err := p.Client.CheckVersion(); err != nil {
		return keyerr.Errorf("producers.client", "%v", err)
	}
	name := p.Client.Name()
	library := p.Client.Manifest().Producer
	lacks := func(partitioner string) bool { return !slices.Contains(library.Partitioners, partitioner) }
	hasOnly := name + " has only " + strings.Join(library.Partitioners, " ")
	return firstBroken("producers",
		rule{p.Defaults != Library && lacks(p.Partitioner), "partitioner", hasOnly},
		rule{p.Handover != nil && lacks(p.Handover.Partitioner), "handover.partitioner", hasOnly},
		rule{p.DeletePercent > 0, "delete-percent", onlyBuiltIn},
		rule{p.Transactions != nil && library.Lacks(drivers.Transactions), "transactions", name + " has none"},
	)
}

// Unfit says why a resolved group cannot run with its client, or returns nil.
func (g Group) Unfit() error {
	if !g.Client.Driven() {
		return firstBroken("consumers", rule{g.Defaults == Library, "defaults", needsLibrary})
	}
	if err := g.Client.CheckVersion(); err != nil {
		return keyerr.Errorf("consumers.client", "%v", err)
	}
	name := g.Client.Name()
	library := g.Client.Manifest().Consumer
	assignor := cmp.Or(string(g.Config.Assignor), g.Config.Protocol)
	lacksStatic := g.Membership == Static && library.Lacks(drivers.StaticMembership)
	lacksAssignor := g.Defaults != Library && !g.Shares() && !slices.Contains(library.Assignors, assignor)
	needs := func(used bool, key string, feature drivers.Feature) rule {
		text := fmt.Sprintf("the driver of %s does not support %s", g.Client, feature)
		return rule{used && !library.Has(feature), key, text}
	}
	return firstBroken("consumers",
		rule{g.Membership == Manual, "membership", onlyBuiltIn},
		rule{g.Commit == InSink && g.Config.OffsetReset == Latest, "config.auto.offset.reset",
			"with commit: in-sink, a driver must start at the earliest offset"},
		needs(g.Shares(), "group-type", drivers.ShareGroup),
		needs(g.Commit == Transactional, "commit", drivers.TransactionalCommit),
		needs(g.Output != "", "output", drivers.Output),
		rule{g.OnFailure == RetryTopic || g.OnFailure == Replay, "on-failure", onlyBuiltIn},
		needs(g.Rewind != nil, "rewind", drivers.Seek),
		rule{lacksStatic, "membership", name + " has no static members"},
		rule{lacksAssignor, "config", "the driver of " + name + " cannot rebalance by " + assignor},
	)
}
