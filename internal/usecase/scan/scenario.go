package scan

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/ordeal-harness/ordeal/checker/topiccheck"
	"github.com/ordeal-harness/ordeal/internal/util/partitioners"
)

// The limits of a scenario's keys.
const (
	maxPartitions = 1000
	maxKeys       = 1_000_000
	maxWeight     = 1_000_000
	minRecordSize = 32
	maxRecordSize = 900_000
)

const (
	// namedShare is the share of the records, as one in so many, from which a key gets a weight of its own.
	namedShare = 1000
	// A slow topic gets a longer run, so that the faults meet records.
	fewestRecords          = 2000
	minSeconds, maxSeconds = 20, 600
	// maxRate keeps a burst, such as a backfill, from asking for more than a machine has.
	maxRate = 100_000
)

// Scenario returns a scenario with a topic's shape. It is made of numbers alone, so no key, id or payload is in it.
func Scenario(r *topiccheck.Result) (string, error) {
	if r.Counts.Records == 0 {
		return "", errors.New("no record was scanned, so there is no shape to give a scenario")
	}
	var y scenarioText
	y.line("# The shape of %d records that `ordeal scan` read. The keys are made up.", r.Counts.Records)
	y.line("# Give producers and consumers your own settings, or put an `application` in the consumers' place.")
	y.line("claim: {delivery: %s, order: %s}", r.Claim.Delivery, r.Claim.Order)
	rate := rateOf(r)
	y.line("duration: %ds", min(max(fewestRecords/rate, minSeconds), maxSeconds))
	y.line("topic:")
	y.limited("partitions", r.Counts.Partitions, 1, maxPartitions)
	y.line("producers:")
	if r.From.Equal(r.To) {
		y.line("  # The timestamps give no rate.")
	}
	y.limited("rate", rate, 1, maxRate)
	y.limited("record-size", int(r.Counts.Bytes/r.Counts.Records), minRecordSize, maxRecordSize)
	y.partitioner(r)
	y.keys(r.KeyRecords)
	y.line("faults:")
	y.line("  - {kind: move-leader, every: 7s}")
	y.line("  - {kind: drop-ack, every: 5s}")
	y.line("  - {kind: crash-consumer, every: 6s}")
	for _, change := range r.Changes {
		if change.Kind == topiccheck.PartitionsAdded {
			y.line("  # The topic grew. To try that again, start with %d partitions, and add:",
				r.Placement[change.Before].Partitions)
			y.line("  # - {kind: add-partitions, at: 10s, to: %d}", r.Placement[change.After].Partitions)
		}
	}
	return y.String(), nil
}

// rateOf is the mean, in records a second.
func rateOf(r *topiccheck.Result) int {
	const unknown = 1000
	seconds := r.To.Sub(r.From).Seconds()
	if seconds <= 0 {
		return unknown
	}
	return max(1, int(math.Round(float64(r.Counts.Records)/seconds)))
}

type scenarioText struct{ strings.Builder }

func (y *scenarioText) line(format string, args ...any) { fmt.Fprintf(y, format+"\n", args...) }

// limited says so where a scenario cannot have the topic's value.
func (y *scenarioText) limited(key string, value, least, most int) {
	if allowed := min(max(value, least), most); allowed != value {
		y.line("  %s: %d # the topic has %d", key, allowed, value)
	} else {
		y.line("  %s: %d", key, value)
	}
}

func (y *scenarioText) partitioner(r *topiccheck.Result) {
	var used []string
	for _, p := range r.Placement {
		if slices.Contains(partitioners.Names(), p.Partitioner) && !slices.Contains(used, p.Partitioner) {
			used = append(used, p.Partitioner)
		}
	}
	switch {
	case len(r.Placement) == 1 && r.Placement[0].Partitioner == topiccheck.NoKey:
		y.line("  record-key: none")
	case len(used) > 0:
		y.line("  partitioner: %s", used[0])
	}
	if len(used) > 1 {
		y.line("  handover: {partitioner: %s} # both wrote the topic", used[1])
	}
}

// keys takes the records of each key, the most first.
func (y *scenarioText) keys(records []int32) {
	weights := weigh(records)
	if len(weights) == 0 {
		if len(records) > 0 {
			y.limited("keys", len(records), 1, maxKeys)
		}
		return
	}
	var names, numbers []string
	for i, weight := range weights {
		names = append(names, "made-up-"+strconv.Itoa(i+1))
		numbers = append(numbers, strconv.Itoa(weight))
	}
	if len(weights) < len(records) {
		y.line("  # The topic has %d keys. The hot ones have their share, and others stand for the rest.",
			len(records))
	}
	y.list("key-names", names)
	y.list("key-weights", numbers)
}

func (y *scenarioText) list(key string, items []string) {
	y.line("  %s: [", key)
	for row := range slices.Chunk(items, 8) {
		y.line("    %s,", strings.Join(row, ", "))
	}
	y.line("  ]")
}

// weigh returns nil where keys that are equally likely fit: all are the same, or of very many none is hot.
func weigh(records []int32) (weights []int) {
	var total int64
	for _, count := range records {
		total += int64(count)
	}
	if total == 0 || records[0] == records[len(records)-1] {
		return nil
	}
	scale := min(1, maxWeight/float64(total))
	rest := total
	for _, count := range records {
		if len(records) > namedShare && int64(count)*namedShare < total {
			break
		}
		weights = append(weights, max(1, int(math.Round(float64(count)*scale))))
		rest -= int64(count)
	}
	if len(weights) == 0 {
		return nil
	}
	cold := min(len(records)-len(weights), namedShare)
	for range cold {
		weights = append(weights, max(1, int(math.Round(float64(rest)*scale/float64(cold)))))
	}
	return weights
}
