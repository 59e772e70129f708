package audit

import (
	"cmp"
	"fmt"
	"math"
	"strings"
	"time"
)

// model holds the settings that the library would end up with, given the inputs.
type model struct {
	inputs
	// files says what became of each file's properties.
	files []*values
	// rules describes the implicit rules that applied.
	rules []string

	acks, partitioner        string
	idempotent, transactions bool
	retries, inFlight        int
	producerConfig           map[string]any

	commit, reset, isolation string
	// commitsEarly says that the library's auto-commit may come before processing.
	commitsEarly   bool
	static         bool
	consumerConfig map[string]any

	replicas, minISR, partitions int
	unclean, flushes             bool
}

// resolve returns an error for a value that is invalid, or with which the library would not start.
func (in inputs) resolve() (*model, error) {
	p, c, t := newValues(in.producer), newValues(in.consumer), newValues(in.topic)
	m := &model{inputs: in, files: []*values{p, c, t}}
	m.rules = in.fileRules()
	m.readProducer(p)
	m.readConsumer(c)
	m.readTopic(t)
	return m, cmp.Or(p.err, c.err, t.err)
}

func (m *model) rule(format string, args ...any) {
	m.rules = append(m.rules, fmt.Sprintf(format, args...))
}

func (m *model) readTopic(v *values) {
	brokers := limits{valid: 1, low: 1, high: 5}
	m.replicas = cmp.Or(m.Replicas, v.number(replicas, 3, brokers))
	assumedISR := 1 // This is Kafka's default, for a file that leaves it out.
	if v.path == "" {
		assumedISR = min(m.replicas, 2)
	}
	m.minISR = v.number(minISR, assumedISR, brokers)
	if m.minISR > m.replicas {
		v.refuse(minISR, "it is above the %d replicas, so no write with acks=all could succeed", m.replicas)
	}
	m.partitions = v.number(partitions, 3, limits{valid: 1, low: 1, high: 6})
	m.unclean = v.boolean(unclean, false)
	m.flushes = v.value(flushMessages) == "1"
	if m.flushes {
		v.honoured[flushMessages] = "1"
	}
	readRetention(v)
}

// readRetention notes the ways in which the topic removes records. A run removes none.
func readRetention(v *values) {
	if strings.Contains(v.text(cleanupPolicy), "compact") {
		v.cannotModel(cleanupPolicy, lossClaims,
			"compaction removes a key's older records, which a consumer that lags then never gets")
	}
	for _, name := range []string{"retention.ms", "retention.bytes"} {
		if value := v.value(name); value == "" || strings.HasPrefix(value, "-") {
			continue
		}
		affects := noClaim
		if name == "retention.ms" && v.asWritten(name, math.Inf(1)) < float64(time.Hour.Milliseconds()) {
			affects = lossClaims // One restart or deployment can last that long.
		}
		v.cannotModel(name, affects, "the run keeps every record; a consumer that lags beyond it loses some")
	}
}
