package audit

import (
	"embed"
	"slices"
	"strings"

	"github.com/ordeal-harness/ordeal/clusters"
	"github.com/ordeal-harness/ordeal/drivers"
)

// The roles that a file configures.
const (
	producer = "producer"
	consumer = "consumer"
	topic    = "topic"
)

// The names that several files act on.
const (
	acks        = "acks"
	idempotence = "enable.idempotence"
	retries     = "retries"
	inFlight    = "max.in.flight.requests.per.connection"
	autoCommit  = "enable.auto.commit"
	offsetReset = "auto.offset.reset"
	isolation   = "isolation.level"
	minISR      = "min.insync.replicas"
	unclean     = "unclean.leader.election.enable"
	replicas    = "replication.factor"
	partitions  = "partitions"
)

// lists hold the names that kafka-clients 4.3 and librdkafka 2.16 report of themselves.
//
//go:embed names/*.txt
var lists embed.FS

// namesOf lists the properties that a library has for a role.
func namesOf(library, role string) []string {
	if role == topic {
		return append(clusters.Properties(topic), replicas, partitions, "replicas", "default.replication.factor", "num.partitions")
	}
	text, _ := lists.ReadFile("names/" + library + "-" + role + ".txt") // it is embedded
	return strings.Fields(string(text))
}

// known lists those that any has, Java's first.
func known(roles ...string) (names []string) {
	for _, role := range roles {
		names = slices.Concat(names, namesOf(drivers.Java, role), namesOf(drivers.Librdkafka, role))
	}
	return names
}

// aliases gives the other spellings of honoured properties.
var aliases = map[string]string{
	"request.required.acks": acks, "message.send.max.retries": retries, "max.in.flight": inFlight, "queue.buffering.max.ms": "linger.ms",
	"compression.codec": "compression.type", "message.timeout.ms": "delivery.timeout.ms",
	"replicas": replicas, "default.replication.factor": replicas, "num.partitions": partitions,
}

// decisive lists, for each role, the properties that can decide a verdict.
var decisive = map[string][]string{
	producer: {acks, idempotence, retries, inFlight, "partitioner", "partitioner.class", "partitioner.ignore.keys", "transactional.id"},
	consumer: {autoCommit, "enable.auto.offset.store", offsetReset, isolation},
	topic:    {minISR, unclean, replicas, partitions, "cleanup.policy"},
}

// stake says which claims a property that cannot be modelled may break.
type stake int

const (
	noClaim stake = iota
	orderClaims
	lossClaims
	allClaims
)

// opaque holds the properties that matter and cannot be modelled, whatever their value.
var opaque = map[string]struct {
	stake stake
	why   string
}{
	"interceptor.classes":  {allClaims, "an interceptor may change or drop records"},
	"plugin.library.paths": {allClaims, "a plugin may change or drop records"},
	"async-acks":           {orderClaims, "records may then be finished out of order"},
	"retry-topics":         {orderClaims, "a record that goes to a retry topic is overtaken; `ordeal run outage-retry-topic` shows it"},
	"streams":              {allClaims, "Kafka Streams and Spring Cloud Stream lay settings of their own over the clients'; put the application itself on trial"},
}
