package library

import (
	"cmp"
	"math"
	"strconv"
	"strings"

	"github.com/ordeal-harness/ordeal/drivers"
)

// The settings that a run uses or a rule reads, by Java's name where it has one.
const (
	Acks             = "acks"
	Idempotence      = "enable.idempotence"
	Retries          = "retries"
	InFlight         = "max.in.flight.requests.per.connection"
	TransactionalID  = "transactional.id"
	Linger           = "linger.ms"
	RequestTimeout   = "request.timeout.ms"
	DeliveryTimeout  = "delivery.timeout.ms"
	RetryBackoff     = "retry.backoff.ms"
	BatchSize        = "batch.size"
	Compression      = "compression.type"
	Partitioner      = "partitioner"
	PartitionerClass = "partitioner.class"
	IgnoreKeys       = "partitioner.ignore.keys"
	QueuingStrategy  = "queuing.strategy"

	GroupID            = "group.id"
	InstanceID         = "group.instance.id"
	GroupProtocol      = "group.protocol"
	RemoteAssignor     = "group.remote.assignor"
	Assignors          = "partition.assignment.strategy"
	AutoCommit         = "enable.auto.commit"
	AutoCommitInterval = "auto.commit.interval.ms"
	OffsetStore        = "enable.auto.offset.store"
	OffsetReset        = "auto.offset.reset"
	IsolationLevel     = "isolation.level"
	MaxPollRecords     = "max.poll.records"

	transactionTimeout = "transaction.timeout.ms"
	sessionTimeout     = "session.timeout.ms"
	heartbeatInterval  = "heartbeat.interval.ms"
	pollInterval       = "max.poll.interval.ms"
	protocolType       = "group.protocol.type"
	securityProtocol   = "security.protocol"
)

// ConsumerProtocol is the value of Settings.GroupProtocol for KIP-848.
const ConsumerProtocol = "consumer"

// Settings are those of a client that a run uses, in a scenario's words. The other role's are zero.
type Settings struct {
	// Acks is all, 1 or 0, or another number that librdkafka lets through.
	Acks                      string
	Idempotent, Transactional bool
	Retries, InFlight         int
	Partitioner, Compression  string
	// NewestFirst says that the producer's queue is a stack.
	NewestFirst bool
	// The times are in milliseconds. In librdkafka, a DeliveryTimeout of 0 is no limit.
	Linger, RequestTimeout, DeliveryTimeout, RetryBackoff int
	BatchSize                                             int

	AutoCommit bool
	// StoresOffsets says that auto-commit covers what has been polled, and not only what the service has stored.
	StoresOffsets      bool
	AutoCommitInterval int
	// Reset is earliest, latest, none or by_duration.
	Reset     string
	Isolation string
	Static    bool
	// GroupProtocol is classic or consumer. Assignor is the client's first, or the one that it asks of the broker.
	GroupProtocol, Assignor string
	MaxPollRecords          int
}

// librdkafkaNames gives the name under which librdkafka keeps a setting, where that is not Java's.
var librdkafkaNames = map[string]string{
	Acks:            topicScope + "request.required.acks",
	Retries:         "message.send.max.retries",
	Linger:          "queue.buffering.max.ms",
	RequestTimeout:  topicScope + RequestTimeout,
	DeliveryTimeout: topicScope + "message.timeout.ms",
	Compression:     "compression.codec",
	Partitioner:     topicScope + Partitioner,
	QueuingStrategy: topicScope + QueuingStrategy,
	OffsetReset:     topicScope + OffsetReset,
}

// topicCompression overrides librdkafka's global setting, unless it is inherit.
const topicCompression = topicScope + "compression.codec"

// javaName is the reverse of librdkafkaNames.
func javaName(name string) string {
	for java, own := range librdkafkaNames {
		if name == own {
			return java
		}
	}
	return name
}

// words gives a scenario's word for a library's.
var words = map[string]map[string]string{
	Acks: {"-1": "all"},
	Partitioner: {
		"consistent": "crc32", "consistent_random": "crc32", "murmur2_random": "murmur2", "fnv1a_random": "fnv1a",
		"random": "sticky",
	},
	OffsetReset: {
		"smallest": "earliest", "beginning": "earliest", "largest": "latest", "end": "latest", "error": "none",
	},
	Assignors: {"roundrobin": "round-robin"},
}

// settings reads the values that a library reports.
func (l Library) settings(values map[string]string) Settings {
	text := func(setting string) string {
		name := setting
		if l.Dialect == Librdkafka {
			name = cmp.Or(librdkafkaNames[setting], setting)
		}
		value, _, _ := strings.Cut(values[name], ",")
		value = strings.TrimSpace(value)
		return cmp.Or(words[setting][value], javaClasses[value].word, value)
	}
	whole := func(setting string) int { return int(number(text(setting))) }
	if l.Role == drivers.AsConsumer {

		reset, _, _ := strings.Cut(text(OffsetReset), ":")
		s := Settings{
			AutoCommit: text(AutoCommit) == "true", StoresOffsets: text(OffsetStore) != "false",
			AutoCommitInterval: whole(AutoCommitInterval), Reset: reset, Isolation: text(IsolationLevel),
			Static: text(InstanceID) != "", MaxPollRecords: whole(MaxPollRecords),
			GroupProtocol: strings.ToLower(cmp.Or(text(GroupProtocol), "classic")), Assignor: text(Assignors),
		}
		if s.GroupProtocol == ConsumerProtocol {
			s.Assignor = cmp.Or(text(RemoteAssignor), "uniform")
		}
		return s
	}
	s := Settings{
		Acks: text(Acks), Idempotent: text(Idempotence) == "true", Transactional: text(TransactionalID) != "",
		Retries: whole(Retries), InFlight: whole(InFlight), Compression: text(Compression),
		Partitioner: cmp.Or(text(Partitioner), text(PartitionerClass)), NewestFirst: text(QueuingStrategy) == "lifo",
		Linger: whole(Linger), RequestTimeout: whole(RequestTimeout), DeliveryTimeout: whole(DeliveryTimeout),
		RetryBackoff: whole(RetryBackoff), BatchSize: whole(BatchSize),
	}
	if codec := cmp.Or(values[topicCompression], "inherit"); codec != "inherit" {
		s.Compression = codec
	}
	if s.Partitioner == "" { // It is Java's built-in one.
		s.Partitioner = "murmur2"
		if text(IgnoreKeys) == "true" {
			s.Partitioner = "sticky"
		}
	}
	return s
}

// number reads a value that a library has accepted, or returns 0 if there is none. Beyond 32 bits a size or a time is
// as good as endless, so it is cut to that.
func number(text string) float64 {
	n, _ := strconv.ParseFloat(text, 64)
	return min(n, math.MaxInt32)
}
