package audit

import (
	"cmp"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/ordeal-harness/ordeal/checker/risk"
	"github.com/ordeal-harness/ordeal/drivers"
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

func (s setup) defaults() risk.Defaults { return risk.DefaultsOf(string(s.client)) }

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
			at := noClaim
			if name == "retention.ms" && r.written(name, math.Inf(1)) < float64(time.Hour.Milliseconds()) {
				at = lossClaims // one restart or deployment can last that long
			}
			r.cannotModel(name, at, "the run keeps every record; a consumer that lags beyond it loses some")
		}
	}
}
