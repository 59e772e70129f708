package risk

import (
	"math"
	"strings"
)

// Defaults are those of a client library that decide a verdict.
type Defaults struct {
	Acks, Partitioner, Isolation, Reset, Assignor string
	Idempotent                                    bool
	Retries, InFlight                             int
}

// DefaultsOf returns those of a client, given as NAME or NAME@VERSION. Any other name gets Kafka's own.
func DefaultsOf(client string) Defaults {
	switch name, version, _ := strings.Cut(client, "@"); {
	case name == "librdkafka":
		return Defaults{"all", "crc32", "read_committed", "latest", "range", false, math.MaxInt32, 1_000_000}
	case name == "sarama":
		return Defaults{"1", "fnv1a", "read_uncommitted", "latest", "range", false, 3, 5}
	case name == "kafka-go":
		return Defaults{"0", "round-robin", "read_uncommitted", "earliest", "range", false, 9, 1}
	case name == "franz-go" || name == "built-in":
		return Defaults{"all", "murmur2", "read_uncommitted", "earliest", "cooperative-sticky", true, math.MaxInt32, 1}
	case strings.HasPrefix(version, "2."):
		return Defaults{"1", "murmur2", "read_uncommitted", "latest", "range", false, math.MaxInt32, 5}
	}
	return Defaults{"all", "murmur2", "read_uncommitted", "latest", "range", true, math.MaxInt32, 5}
}
