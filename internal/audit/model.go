package audit

import (
	"cmp"
	"fmt"
	"math"
	"strings"

	"github.com/ordeal-harness/ordeal/internal/drivers"
)

// Habits are what no property says of a service. An empty or zero one is assumed.
type Habits struct {
	Commit, Processing string
	Replicas           int
	// Deduplicate says that the service drops a record whose id it has seen, Keyless that its records
	// have no Kafka key, and AddPartitions that its topic may gain partitions.
	Deduplicate, Keyless, AddPartitions bool
}

// setup is all that is given.
type setup struct {
	client                    drivers.Client
	versioned                 bool
	producer, consumer, topic *file
	Habits
}

// defaults are those of a library that decide a verdict.
type defaults struct {
	acks, partitioner, isolation, reset, assignor string
	idempotent                                    bool
	retries, inFlight                             int
}

func (s setup) defaults() defaults {
	switch s.client.Name() {
	case drivers.Librdkafka:
		return defaults{"all", "crc32", "read_committed", "latest", "range", false, math.MaxInt32, 1_000_000}
	case drivers.Sarama:
		return defaults{"1", "fnv1a", "read_uncommitted", "latest", "range", false, 3, 5}
	case drivers.KafkaGo:
		return defaults{"0", "round-robin", "read_uncommitted", "earliest", "range", false, 9, 1}
	case drivers.FranzGo, drivers.BuiltIn:
		return defaults{"all", "murmur2", "read_uncommitted", "earliest", "cooperative-sticky", true, math.MaxInt32, 1}
	}
	if strings.HasPrefix(s.client.Version(), "2.") {
		return defaults{"1", "murmur2", "read_uncommitted", "latest", "range", false, math.MaxInt32, 5}
	}
	return defaults{"all", "murmur2", "read_uncommitted", "latest", "range", true, math.MaxInt32, 5}
}

// model is a setup as its library would have it.
type model struct {
	setup
	readings []*reading
	// rules tells of the implicit rules that applied.
	rules []string

	acks, partitioner        string
	idempotent, transactions bool
	retries, inFlight        int
	producerConfig           map[string]any

	// commit is a scenario's word. commitsEarly says that the library's auto-commit may come before processing.
	commit, reset, isolation string
	commitsEarly, static     bool
	consumerConfig           map[string]any

	replicas, minISR, partitions int
	unclean, flushes             bool
}

func (s setup) resolve() (*model, error) {
	p, c, t := newReading(s.producer), newReading(s.consumer), newReading(s.topic)
	m := &model{setup: s, readings: []*reading{p, c, t}}
	m.readProducer(p)
	m.readPartitioner(p)
	m.readConsumer(c)
	m.readAssignor(c)
	m.readTopic(t)
	return m, cmp.Or(p.err, c.err, t.err)
}

func (m *model) rule(format string, args ...any) {
	m.rules = append(m.rules, fmt.Sprintf(format, args...))
}

func (m *model) readTopic(r *reading) {
	m.replicas = cmp.Or(m.Replicas, r.number(replicas, 3, 1, 1, 5))
	usual := 1 // Kafka's own, for a file that leaves it out
	if r.path == "" {
		usual = min(m.replicas, 2)
	}
	if m.minISR = r.number(minISR, usual, 1, 1, 5); m.minISR > m.replicas {
		r.refuse(minISR, "it is above the %d replicas, so no write with acks=all could succeed", m.replicas)
	}
	m.partitions, m.unclean = r.number(partitions, 3, 1, 1, 6), r.flag(unclean, false)
	if m.flushes = r.set["flush.messages"].Value == "1"; m.flushes {
		r.number("flush.messages", 1, 1, 1, 1)
	}
	if strings.Contains(r.text("cleanup.policy"), "compact") {
		r.cannotModel("cleanup.policy", lossClaims, "compaction removes a key's older records, which a consumer that lags then never gets")
	}
	for _, name := range []string{"retention.ms", "retention.bytes"} {
		if value := r.set[name].Value; value != "" && !strings.HasPrefix(value, "-") {
			r.cannotModel(name, noClaim, "a run is too short to reach it; a consumer that lags beyond it loses records")
		}
	}
}
