package drivers

import (
	"slices"
	"strconv"
)

// Manifest says how a client's driver is built and started, and how its library behaves. Its slices
// and pointers are shared, and must not be changed.
type Manifest struct {
	// Title is the library's name in a sentence. It defaults to the client's name.
	Title   string   `yaml:"title"`
	Aliases []string `yaml:"aliases"`
	// Version is the one that Ordeal is tested with. If it starts with a v, all of the library's do.
	Version string `yaml:"version"`
	// Oldest is the first version with which the driver builds.
	Oldest string `yaml:"oldest"`
	// ReportsOtherVersion says that the driver's ready line need not name the version that was built.
	ReportsOtherVersion bool  `yaml:"reports-other-version"`
	Build               Build `yaml:"build"`
	// Start is the driver's command. In it and in Build, {{dir}} and {{version}} are filled in.
	Start []string `yaml:"start"`
	// Inspector is the command of a program that says what the library makes of a service's properties, if any.
	Inspector  []string `yaml:"inspector"`
	Behaviour  `yaml:",inline"`
	Validation Validation `yaml:"validation"`
}

// Build lists the steps that make a driver in a folder that holds its source. Commands run last.
type Build struct {
	// Go is the library's module. The source is built with it into Output, and may import driver/protocol.
	Go string `yaml:"go"`
	// Tags are Go's build tags, which leave out the source that an old version cannot compile.
	Tags []string `yaml:"tags"`
	// Maven lists GROUP:ARTIFACT:VERSION. The jars and their dependencies are put in libs/.
	Maven    []string   `yaml:"maven"`
	Commands [][]string `yaml:"commands"`
	// Output is a file that a built driver's folder has.
	Output string `yaml:"output"`
}

// Behaviour is the part of a manifest that a user's own driver may have too. It names no command.
type Behaviour struct {
	// Defaults is nil if they are unknown.
	Defaults *Defaults `yaml:"defaults"`
	// Codecs are the values of compression.type that the library can write and read.
	Codecs   []string `yaml:"codecs"`
	Producer Producer `yaml:"producer"`
	Consumer Consumer `yaml:"consumer"`
}

// Defaults are those of a library's defaults that decide a verdict, with a scenario's values.
type Defaults struct {
	Acks        string `yaml:"acks"`
	Idempotent  bool   `yaml:"enable.idempotence"`
	Retries     int    `yaml:"retries"`
	InFlight    int    `yaml:"max.in.flight.requests.per.connection"`
	Partitioner string `yaml:"partitioner"`
	Isolation   string `yaml:"isolation.level"`
	Reset       string `yaml:"auto.offset.reset"`
	Assignor    string `yaml:"partition.assignment.strategy"`
}

// OfProducer returns the producer's defaults by property. Unknown defaults give none.
func (d *Defaults) OfProducer() map[string]string {
	if d == nil {
		return map[string]string{}
	}
	return map[string]string{
		"acks":                                  d.Acks,
		"enable.idempotence":                    strconv.FormatBool(d.Idempotent),
		"retries":                               strconv.Itoa(d.Retries),
		"max.in.flight.requests.per.connection": strconv.Itoa(d.InFlight),
		"partitioner":                           d.Partitioner,
	}
}

// OfConsumer returns the consumer's defaults by property. Unknown defaults give none.
func (d *Defaults) OfConsumer() map[string]string {
	if d == nil {
		return map[string]string{}
	}
	return map[string]string{
		"isolation.level":               d.Isolation,
		"auto.offset.reset":             d.Reset,
		"partition.assignment.strategy": d.Assignor,
	}
}

// Producer describes a library's producer.
type Producer struct {
	Partitioners []string `yaml:"partitioners"`
	// SoftBatchSize says that a record larger than batch.size is sent alone, and not refused.
	SoftBatchSize bool `yaml:"soft-batch-size"`
	// ReordersRetries says that without idempotence a retry can be overtaken, even with one request in flight.
	ReordersRetries bool `yaml:"reorders-retries"`
	// OneBatchPerPartition says that a partition's next batch waits for the last, however many requests are in flight.
	OneBatchPerPartition bool `yaml:"one-batch-per-partition"`
	Support              `yaml:",inline"`
}

// KeyHash returns the first of its partitioners that places a record by its key, or "".
func (p Producer) KeyHash() string {
	for _, name := range p.Partitioners {
		if slices.Contains(keyHashes, name) {
			return name
		}
	}
	return ""
}

// Consumer describes a library's consumer.
type Consumer struct {
	// Assignors lists those of the classic protocol, and "consumer" if the library has KIP-848.
	Assignors []string `yaml:"assignors"`
	// AutoCommit is empty if it is unknown.
	AutoCommit AutoCommit `yaml:"auto-commit"`
	// Supports lists the optional parts of the line protocol that the driver has.
	Supports []Feature `yaml:"supports"`
	Support  `yaml:",inline"`
}

// Feature is an optional part of a consumer's line protocol. A driver is given its commands only if
// its manifest lists it.
type Feature string

const (
	// Output is a producer in the consumer's process, for a group that writes to a topic.
	Output Feature = "output"
	// TransactionalCommit commits offsets in the transactions of that producer.
	TransactionalCommit Feature = "transactional-commit"
	// Seek moves the position in a partition.
	Seek Feature = "seek"
	// ShareGroup is a consumer that acquires and acknowledges records (KIP-932).
	ShareGroup Feature = "share-group"
)

// Has says whether the driver supports a feature.
func (c Consumer) Has(feature Feature) bool { return slices.Contains(c.Supports, feature) }

// AutoCommit says which records a library's auto-commit covers.
type AutoCommit string

const (
	// CommitsProcessed covers only the records of earlier polls, which a poll loop has processed.
	CommitsProcessed AutoCommit = "processed"
	// CommitsPolled covers a record once it has been polled, so a timer may commit it unprocessed.
	CommitsPolled AutoCommit = "polled"
	// CommitsOnPoll commits a record as part of the poll that returns it.
	CommitsOnPoll AutoCommit = "on-poll"
)

// AutoCommitSetting is the setting under which a history records the AutoCommit of a user's own driver.
const AutoCommitSetting = "auto-commit"

// Validation says how a library treats a service's own properties at start-up. `ordeal audit` reads it.
type Validation struct {
	// PropertyNames is "java" or "librdkafka" if the library reads files with those names.
	PropertyNames string `yaml:"property-names"`

	// IdempotenceSetsAcks says that asking for idempotence makes acks default to all.
	IdempotenceSetsAcks bool `yaml:"idempotence-sets-acks"`
	// IdempotenceSetsInFlight says that idempotence makes the requests in flight default to 5.
	IdempotenceSetsInFlight bool `yaml:"idempotence-sets-in-flight"`
	// IdempotenceNeedsOneInFlight says that idempotence allows one request in flight, and not 5.
	IdempotenceNeedsOneInFlight bool `yaml:"idempotence-needs-one-in-flight"`
	// ConflictDisablesIdempotence says that a conflicting property turns the default idempotence off.
	ConflictDisablesIdempotence bool `yaml:"conflict-disables-idempotence"`
	// RefusesInFlightConflict makes too many requests in flight an error even so.
	RefusesInFlightConflict bool `yaml:"refuses-in-flight-conflict"`
}
