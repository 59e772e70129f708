package conformance

import (
	"maps"
	"slices"

	"github.com/ordeal-harness/ordeal/drivers"
)

// Properties that several rules read.
const (
	acks        = "acks"
	retries     = "retries"
	inFlight    = "max.in.flight.requests.per.connection"
	compression = "compression.type"
	partitioner = "partitioner"

	autoCommit     = "enable.auto.commit"
	commitInterval = "auto.commit.interval.ms"
	offsetReset    = "auto.offset.reset"
	isolation      = "isolation.level"
	assignor       = "partition.assignment.strategy"
	groupProtocol  = "group.protocol"
	sessionTimeout = "session.timeout.ms"
	maxPollRecords = "max.poll.records"

	// newProtocol is KIP-848, as a value of group.protocol and among a manifest's assignors.
	newProtocol = "consumer"
)

type properties = map[string]string

func idempotentProducer(manifest drivers.Manifest) properties {
	given := properties{acks: "-1", drivers.Idempotence: "true", retries: "5", inFlight: "5", compression: "none"}
	if slices.Contains(manifest.Codecs, "gzip") {
		given[compression] = "gzip"
	}
	return given
}

// producerUses gives each checked property at least two values. The last use leaves all to the library.
func producerUses(client drivers.Client) (uses []drivers.Use) {
	manifest := client.Manifest()
	idempotent := idempotentProducer(manifest)
	plain := properties{acks: "1", drivers.Idempotence: "false", retries: "0", inFlight: "1", compression: "none"}
	variants := []properties{idempotent, plain, with(plain, properties{acks: "0"})}
	if !manifest.Producer.Lacks(drivers.Transactions) {
		variants = append(variants, with(idempotent, properties{drivers.Transactions: "conformance"}))
	}
	for i, variant := range variants {
		variant[partitioner] = manifest.Producer.Partitioners[i%len(manifest.Producer.Partitioners)]
	}
	if manifest.Defaults != nil {
		variants = append(variants, properties{})
	}
	for _, variant := range variants {
		uses = append(uses, drivers.Use{Client: client, Role: drivers.AsProducer, Properties: variant})
	}
	return uses
}

// consumerUses is producerUses for a consumer.
func consumerUses(client drivers.Client) (uses []drivers.Use) {
	manifest := client.Manifest()
	manual := properties{autoCommit: "false", offsetReset: "earliest", isolation: "read_committed", maxPollRecords: "4"}
	automatic := properties{
		autoCommit: "true", offsetReset: "latest", isolation: "read_uncommitted",
		drivers.StaticMembership: "conformance",
	}
	assignors := manifest.Consumer.Assignors
	rebalanceBy := func(name string) properties {
		if name == newProtocol {
			return properties{groupProtocol: newProtocol}
		}
		return properties{assignor: name}
	}
	variants := []properties{
		with(manual, rebalanceBy(assignors[0])),
		with(automatic, rebalanceBy(assignors[1%len(assignors)])),
	}
	if slices.Index(assignors, newProtocol) > 1 {
		variants = append(variants, with(manual, rebalanceBy(newProtocol)))
	}
	if manifest.Defaults != nil {
		variants = append(variants, properties{autoCommit: "true"})
	}
	for _, variant := range variants {
		uses = append(uses, drivers.Use{Client: client, Role: drivers.AsConsumer, Properties: variant})
	}
	output := with(idempotentProducer(manifest), properties{partitioner: manifest.Producer.KeyHash()})
	if manifest.Consumer.Has(drivers.Output) {
		uses[0].Output = output
	}
	if manifest.Consumer.Has(drivers.TransactionalCommit) {
		transactional := uses[0]
		transactional.Output = with(output, properties{drivers.Transactions: "conformance"})
		uses = append(uses, transactional)
	}
	if manifest.Consumer.Has(drivers.ShareGroup) {
		uses = append(uses, drivers.Use{Client: client, Role: drivers.AsShareConsumer})
	}
	return uses
}

// forSession keeps the properties that rules check, and replaces the rest with quick ones.
func forSession(use drivers.Use) drivers.Use {
	if use.Output != nil {
		output := drivers.Use{Client: use.Client, Role: drivers.AsProducer, Properties: use.Output}
		use.Output = forSession(output).Properties
	}
	checked := []string{
		acks, drivers.Idempotence, drivers.Transactions, retries, inFlight, compression, partitioner,
		autoCommit, offsetReset, isolation, assignor, groupProtocol, drivers.StaticMembership, maxPollRecords,
	}
	kept := maps.Clone(use.Properties)
	maps.DeleteFunc(kept, func(name, _ string) bool { return !slices.Contains(checked, name) })
	kept = with(kept, properties{"retry.backoff.ms": "20", "metadata.max.age.ms": "1000"})

	manifest := use.Client.Manifest()
	switch use.Role {
	case drivers.AsProducer:
		use.Properties = manifest.Producer.Fit(with(kept, producerTiming(kept)))
	case drivers.AsShareConsumer:
		use.Properties = with(kept, properties{"fetch.max.wait.ms": "50"})
	default:
		use.Properties = manifest.Consumer.Fit(with(kept, consumerTiming(kept, manifest.Consumer)))
	}
	return use
}

func producerTiming(given properties) properties {
	timing := properties{
		"linger.ms": "5", "batch.size": "1000000", "request.timeout.ms": "20000", "delivery.timeout.ms": "40000",
	}
	if given[drivers.Transactions] != "" {
		timing["transaction.timeout.ms"] = "50000"
	}
	return timing
}

func consumerTiming(given properties, library drivers.Consumer) properties {
	timing := properties{commitInterval: "100", "fetch.max.wait.ms": "100", "max.poll.interval.ms": "60000"}
	if library.Lacks("max.poll.interval.ms") {
		timing["rebalance.timeout.ms"] = "60000"
	}
	if given[groupProtocol] != newProtocol {
		timing[sessionTimeout] = "21000" // no library's default
		timing["heartbeat.interval.ms"] = "100"
	}
	return timing
}

// expectedOf returns what the wire should show for a use: its properties over the manifest's defaults.
func expectedOf(use drivers.Use) properties {
	defaults := use.Client.Manifest().Defaults
	expected := with(with(defaults.OfConsumer(), use.Output), use.Properties)
	if use.Role == drivers.AsProducer {
		expected = with(defaults.OfProducer(), use.Properties)
	}
	if expected[acks] == "all" {
		expected[acks] = "-1"
	}
	if expected[groupProtocol] == newProtocol {
		expected[assignor] = newProtocol
	}
	return expected
}

func with(base, more properties) properties {
	merged := properties{}
	maps.Copy(merged, base)
	maps.Copy(merged, more)
	return merged
}
