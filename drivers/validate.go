package drivers

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"

	"go.yaml.in/yaml/v4"

	"github.com/ordeal-harness/ordeal/internal/util/spelling"
)

// The values that the line protocol has.
var (
	partitioners = []string{"murmur2", "crc32", "fnv1a", "round-robin", "sticky"}
	keyHashes    = partitioners[:3]
	assignors    = []string{"range", "round-robin", "sticky", "cooperative-sticky", "consumer"}
	codecs       = []string{"none", "gzip", "snappy", "lz4", "zstd"}
	features     = []string{string(Output), string(TransactionalCommit), string(Seek), string(ShareGroup)}
)

// role lists the properties that a manifest may mention for a producer or a consumer. One that the
// risk rules read, such as acks, is not optional: a run must know its value.
type role struct {
	name                        string
	optional, numeric, features []string
}

var (
	producerRole = role{
		name: "producer",
		optional: []string{
			Idempotence, Transactions, "linger.ms", "batch.size", "compression.type", "request.timeout.ms",
			"delivery.timeout.ms", "retry.backoff.ms", "metadata.max.age.ms",
		},
		numeric: []string{
			"retries", "max.in.flight.requests.per.connection", "linger.ms", "request.timeout.ms",
			"delivery.timeout.ms", "retry.backoff.ms", "metadata.max.age.ms", "transaction.timeout.ms",
		},
		features: []string{Idempotence, Transactions},
	}
	consumerRole = role{
		name: "consumer",
		optional: []string{
			StaticMembership, "max.poll.interval.ms", "fetch.max.wait.ms", "fetch.min.bytes", "fetch.max.bytes",
			"max.partition.fetch.bytes", "request.timeout.ms", "retry.backoff.ms", "metadata.max.age.ms",
			"client.rack",
		},
		numeric: []string{
			"session.timeout.ms", "heartbeat.interval.ms", "max.poll.interval.ms", "max.poll.records",
			"auto.commit.interval.ms", "fetch.max.wait.ms", "fetch.min.bytes", "fetch.max.bytes",
			"max.partition.fetch.bytes", "request.timeout.ms", "retry.backoff.ms", "metadata.max.age.ms",
		},
	}
)

// unrestricted is what a manifest starts from: a driver has everything but the optional commands,
// until it says otherwise.
func unrestricted() Behaviour {
	return Behaviour{
		Codecs:   codecs,
		Producer: Producer{Partitioners: partitioners},
		Consumer: Consumer{Assignors: assignors},
	}
}

// decode lays YAML over a value, and refuses unknown keys.
func decode(text []byte, into any) error {
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	decoder.KnownFields(true)
	if err := decoder.Decode(into); !errors.Is(err, io.EOF) {
		return err
	}
	return nil
}

// requireAllDefaults refuses a manifest that gives only some defaults. The others would read as zero,
// and a producer with zero retries looks safe.
func requireAllDefaults(text []byte) error {
	var given struct{ Defaults map[string]any }
	if err := yaml.Unmarshal(text, &given); err != nil || given.Defaults == nil {
		return err
	}
	required := new(Defaults).OfProducer()
	maps.Copy(required, new(Defaults).OfConsumer())
	for _, name := range slices.Sorted(maps.Keys(required)) {
		if given.Defaults[name] == nil {
			return fmt.Errorf("defaults: %s is missing; give all of the defaults, or none", name)
		}
	}
	return nil
}

func (b Behaviour) validate() error {
	var autoCommit error
	if mode := b.Consumer.AutoCommit; mode != "" {
		modes := []string{string(CommitsProcessed), string(CommitsPolled), string(CommitsOnPoll)}
		autoCommit = among("consumer.auto-commit", modes, string(mode))
	}
	if len(b.Producer.Partitioners) == 0 || len(b.Consumer.Assignors) == 0 {
		return errors.New("producer.partitioners and consumer.assignors cannot be empty; leave one out to allow all")
	}
	if !slices.Contains(b.Codecs, "none") {
		return errors.New("codecs must list none; leave the key out to allow all")
	}
	return cmp.Or(
		b.Defaults.validate(),
		among("producer.partitioners", partitioners, b.Producer.Partitioners...),
		among("consumer.assignors", assignors, b.Consumer.Assignors...),
		among("codecs", codecs, b.Codecs...),
		autoCommit,
		b.validateFeatures(),
		b.Producer.validate(producerRole),
		b.Consumer.validate(consumerRole),
	)
}

func (b Behaviour) validateFeatures() error {
	for _, feature := range b.Consumer.Supports {
		if err := among("consumer.supports", features, string(feature)); err != nil {
			return err
		}
	}
	switch {
	case b.Consumer.Has(Output) && b.Producer.KeyHash() == "":
		return fmt.Errorf("consumer.supports: %s needs a partitioner that hashes the key", Output)
	case b.Consumer.Has(TransactionalCommit) && (!b.Consumer.Has(Output) || b.Producer.Lacks(Transactions)):
		return fmt.Errorf("consumer.supports: %s needs %s and a %s", TransactionalCommit, Output, Transactions)
	}
	return nil
}

func (d *Defaults) validate() error {
	if d == nil {
		return nil
	}
	if d.Retries < 0 || d.InFlight < 1 {
		return errors.New("defaults: retries must be 0 or more, and the requests in flight 1 or more")
	}
	return cmp.Or(
		among("defaults.acks", []string{"all", "1", "0"}, d.Acks),
		among("defaults.partitioner", partitioners, d.Partitioner),
		among("defaults.isolation.level", []string{"read_committed", "read_uncommitted"}, d.Isolation),
		among("defaults.auto.offset.reset", []string{"earliest", "latest"}, d.Reset),
		among("defaults.partition.assignment.strategy", assignors, d.Assignor),
	)
}

func (s Support) validate(r role) error {
	err := among(r.name+".lacks", r.optional, s.Missing...)
	for i, limit := range s.Limits {
		err = cmp.Or(err, limit.validate(fmt.Sprintf("%s.limits.%d", r.name, i), r))
	}
	return err
}

func (l Limit) validate(path string, r role) error {
	if l.Min == "" && l.Max == "" {
		return fmt.Errorf("%s: give min, max or both", path)
	}
	if l.When != "" && !slices.Contains(r.features, l.When) {
		return fmt.Errorf("%s.when: it is %s or %s, and only for a producer", path, Idempotence, Transactions)
	}
	for _, bound := range []string{l.Min, l.Max} {
		number, err := strconv.Atoi(bound)
		positive := err == nil && number > 0
		if bound != "" && !positive && !slices.Contains(r.numeric, bound) {
			return fmt.Errorf("%s: %s is neither a number above 0 nor a numeric property", path, spelling.Quote(bound))
		}
	}
	return among(path+".property", r.numeric, l.Property)
}

func among(path string, allowed []string, values ...string) error {
	for _, value := range values {
		if !slices.Contains(allowed, value) {
			hint := spelling.Hint(value, allowed)
			return fmt.Errorf("%s: %s is not allowed here; %s", path, spelling.Quote(value), hint)
		}
	}
	return nil
}
