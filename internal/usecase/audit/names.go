package audit

import (
	"embed"
	"slices"
	"strings"

	"github.com/ordeal-harness/ordeal/clusters"
	"github.com/ordeal-harness/ordeal/history"
)

// The roles that a file configures.
const (
	producer = "producer"
	consumer = "consumer"
	topic    = "topic"
)

var otherRole = map[string]string{producer: consumer, consumer: producer}

// The properties that are used in more than one place, by Java's name where it has one.
const (
	acks             = "acks"
	idempotence      = "enable.idempotence"
	retries          = "retries"
	inFlight         = "max.in.flight.requests.per.connection"
	transactionalID  = "transactional.id"
	linger           = "linger.ms"
	requestTimeout   = "request.timeout.ms"
	deliveryTimeout  = "delivery.timeout.ms"
	batchSize        = "batch.size"
	compression      = "compression.type"
	keySerializer    = "key.serializer"
	partitioner      = "partitioner"
	partitionerClass = "partitioner.class"
	ignoreKeys       = "partitioner.ignore.keys"

	autoCommit  = "enable.auto.commit"
	offsetStore = "enable.auto.offset.store"
	offsetReset = "auto.offset.reset"
	isolation   = "isolation.level"

	minISR        = "min.insync.replicas"
	unclean       = "unclean.leader.election.enable"
	replicas      = "replication.factor"
	partitions    = "partitions"
	cleanupPolicy = "cleanup.policy"
	flushMessages = "flush.messages"
)

// A dialect is a set of property names. A driver's manifest says which one its library reads. Each is named after
// the client that is assumed for files that use it.
type dialect string

const (
	javaNames       dialect = "java"
	librdkafkaNames dialect = "librdkafka"
)

// other returns "" for a library that reads no files, and so accepts either dialect.
func (d dialect) other() dialect {
	return map[dialect]dialect{javaNames: librdkafkaNames, librdkafkaNames: javaNames}[d]
}

// nameLists hold the names that kafka-clients 4.3 and librdkafka 2.16 report of themselves.
//
//go:embed names/*.txt
var nameLists embed.FS

// names lists the dialect's properties for a role.
func (d dialect) names(role string) []string {
	if role == topic {
		return append(clusters.Properties(topic),
			replicas, partitions, "replicas", "default.replication.factor", "num.partitions")
	}
	text, _ := nameLists.ReadFile("names/" + string(d) + "-" + role + ".txt") // It is embedded.
	return strings.Fields(string(text))
}

// knownNames lists the properties that either dialect has for some roles, Java's first.
func knownNames(roles ...string) (names []string) {
	for _, role := range roles {
		names = slices.Concat(names, javaNames.names(role), librdkafkaNames.names(role))
	}
	return names
}

// aliases gives the other spellings of honoured properties.
var aliases = map[string]string{
	"request.required.acks":      acks,
	"message.send.max.retries":   retries,
	"max.in.flight":              inFlight,
	"queue.buffering.max.ms":     linger,
	"compression.codec":          compression,
	"message.timeout.ms":         deliveryTimeout,
	"replicas":                   replicas,
	"default.replication.factor": replicas,
	"num.partitions":             partitions,
}

// decisive lists, for each role, the properties that can decide a verdict.
var decisive = map[string][]string{
	producer: {acks, idempotence, retries, inFlight, partitioner, partitionerClass, ignoreKeys, transactionalID},
	consumer: {autoCommit, offsetStore, offsetReset, isolation},
	topic:    {minISR, unclean, replicas, partitions, cleanupPolicy},
}

// impact says which claims a property that cannot be modelled may break.
type impact int

const (
	noClaim impact = iota
	orderClaims
	lossClaims
	allClaims
)

func (i impact) mayBreak(c history.Claim) bool {
	return i == allClaims ||
		i == orderClaims && c.Order != history.NoOrder ||
		i == lossClaims && c.Delivery != history.AtMostOnce
}

// neverModelled holds the properties that matter and cannot be modelled, whatever their value.
var neverModelled = map[string]struct {
	impact impact
	why    string
}{
	"interceptor.classes":  {allClaims, "an interceptor may change or drop records"},
	"plugin.library.paths": {allClaims, "a plugin may change or drop records"},
}
