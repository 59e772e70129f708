package audit

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/ordeal-harness/ordeal/clusters"
	"github.com/ordeal-harness/ordeal/drivers"
	"github.com/ordeal-harness/ordeal/history"
	"github.com/ordeal-harness/ordeal/internal/usecase/audit/library"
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
	acks             = library.Acks
	idempotence      = library.Idempotence
	retries          = library.Retries
	inFlight         = library.InFlight
	transactionalID  = library.TransactionalID
	keySerializer    = "key.serializer"
	partitioner      = library.Partitioner
	partitionerClass = library.PartitionerClass
	ignoreKeys       = library.IgnoreKeys

	autoCommit  = library.AutoCommit
	offsetStore = library.OffsetStore
	offsetReset = library.OffsetReset
	isolation   = library.IsolationLevel

	minISR        = "min.insync.replicas"
	unclean       = "unclean.leader.election.enable"
	replicas      = "replication.factor"
	partitions    = "partitions"
	cleanupPolicy = "cleanup.policy"
	flushMessages = "flush.messages"

	retentionMillis = "retention.ms"
	retentionBytes  = "retention.bytes"
	tombstoneMillis = "delete.retention.ms"
)

// topicNames lists what a topic's file may have.
var topicNames = sync.OnceValue(func() []string {
	own := []string{replicas, partitions, "replicas", "default.replication.factor", "num.partitions"}
	return slices.Concat(clusters.Properties(topic), own)
})

// topicAliases gives the other spellings of those that no broker has as a topic's.
var topicAliases = map[string]string{
	"replicas":                   replicas,
	"default.replication.factor": replicas,
	"num.partitions":             partitions,
}

// knownNames lists the properties that either dialect has for some roles, Java's first.
func knownNames(roles ...string) (names []string) {
	for _, role := range roles {
		if role == topic {
			names = append(names, topicNames()...)
		} else {
			role := drivers.Role(role)
			names = slices.Concat(names, library.Java.Names(role), library.Librdkafka.Names(role))
		}
	}
	return names
}

// hasName reports whether a dialect has a name, for either role.
func hasName(d library.Dialect, name string) bool {
	return d.Has(drivers.AsProducer, name) || d.Has(drivers.AsConsumer, name)
}

// isKafkas reports whether some client or topic has a name.
func isKafkas(name string) bool {
	return hasName(library.Java, name) || hasName(library.Librdkafka, name) || slices.Contains(topicNames(), name)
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

// plugins holds the properties that list code which sees every record, and what such code may do.
var plugins = map[string]string{
	"interceptor.classes":  "an interceptor may change or drop records",
	"plugin.library.paths": "a plugin may change or drop records",
}

// observer matches the well-known plugins that only measure or trace, and at most add a header.
var observer = regexp.MustCompile(`^(` + strings.Join([]string{
	`io\.confluent\.monitoring\.clients\.interceptor\.Monitoring(Producer|Consumer)Interceptor`,
	`io\.opentelemetry\.instrumentation\.kafkaclients\.[\w.]*(Producer|Consumer)Interceptor`,
	`(io\.opentracing\.contrib\.kafka|brave\.kafka\.interceptor)\.Tracing(Producer|Consumer)Interceptor`,
	`(.*/)?monitoring-interceptor(\.\w+)*`,
}, "|") + `|)$`)

// onlyObserves reports whether every plugin of a list is an observer.
func onlyObserves(list string) bool {
	items := strings.FieldsFunc(list, func(r rune) bool { return r == ',' || r == ';' })
	return !slices.ContainsFunc(items, func(item string) bool { return !observer.MatchString(strings.TrimSpace(item)) })
}
