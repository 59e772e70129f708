package audit

import (
	"math"
	"strings"

	"github.com/ordeal-harness/ordeal/drivers"
)

func (m *model) readProducer(v *values) {
	defaults := m.library.Defaults
	m.acks = v.oneOf(acks, defaults.Acks, "all -1", "1", "0")
	m.retries = v.number(retries, defaults.Retries, limits{high: math.MaxInt32})
	m.inFlight = v.number(inFlight, defaults.InFlight, limits{valid: 1, low: 1, high: 1000})
	m.transactions = v.present(transactionalID)
	m.idempotent = v.boolean(idempotence, defaults.Idempotent || m.transactions)
	m.applyIdempotence(v)

	m.producerConfig = map[string]any{acks: m.acks, idempotence: m.idempotent, retries: m.retries, inFlight: m.inFlight}
	m.readProducerTimeouts(v)
	m.producerConfig["retry.backoff.ms"] = v.number("retry.backoff.ms", 100, limits{low: 1, high: 200})
	m.producerConfig[batchSize] = v.number(batchSize, 16384, limits{low: 512, high: 1_000_000})
	m.producerConfig[compression] = v.oneOf(compression, "none", "none inherit", "gzip", "snappy", "lz4", "zstd")
	if v.oneOf("queuing.strategy", "fifo", "fifo", "lifo") == "lifo" {
		v.cannotModel("queuing.strategy", orderClaims, "lifo sends the newest records first")
	}
	m.readPartitioner(v)
}

func (m *model) readProducerTimeouts(v *values) {
	lingerMs := v.number(linger, 5, limits{high: 20})
	requestMs := v.number(requestTimeout, 30_000, limits{low: 200, high: 3000})
	deliveryMs := math.MaxInt32
	if v.value(deliveryTimeout) != "0" { // In librdkafka's dialect, 0 means no limit.
		usable := limits{valid: 1, low: max(lingerMs+requestMs, 1000), high: math.MaxInt32}
		deliveryMs = v.number(deliveryTimeout, 120_000, usable)
	}
	oneAttempt := v.asWritten(requestTimeout, 30_000) + v.asWritten(linger, 0)
	if m.library.Validation.RefusesShortDeliveryTimeout && v.asWritten(deliveryTimeout, math.Inf(1)) < oneAttempt {
		v.refuse(deliveryTimeout, "it is below linger.ms plus request.timeout.ms, so %s would not start",
			m.library.Title)
	}
	m.producerConfig[linger] = lingerMs
	m.producerConfig[requestTimeout] = requestMs
	m.producerConfig[deliveryTimeout] = deliveryMs
}

// applyIdempotence applies what idempotence does to other properties, and they to it.
func (m *model) applyIdempotence(v *values) {
	name, rules := m.client.Name(), m.library.Validation
	if !m.idempotent {
		if m.transactions {
			v.refuse(idempotence, "transactions need it, so %s would not start", name)
		}
		return
	}
	requested := v.has(idempotence) || m.transactions
	if requested && !v.has(acks) && rules.IdempotenceSetsAcks {
		m.acks = "all"
	}
	if !v.has(inFlight) && rules.IdempotenceSetsInFlight {
		m.inFlight = 5
	}
	property, conflict := m.idempotenceConflict()
	if conflict == "" {
		return
	}
	m.idempotent = false
	switch {
	case requested:
		v.refuse(v.firstGiven(idempotence, transactionalID), "idempotence cannot go with %s, so %s would not start",
			conflict, name)
	case !rules.ConflictDisablesIdempotence:
		v.refuse(property, "%s has idempotence on, which cannot go with %s; set %s", name, conflict, idempotence)
	case property == inFlight && rules.RefusesInFlightConflict:
		m.tooManyInFlight(v)
	default:
		m.rule("%s silently turns idempotence off because of %s", m.library.Title, conflict)
	}
}

// idempotenceConflict returns the property that idempotence cannot go with, and the conflict in words, or nothing.
func (m *model) idempotenceConflict() (property, conflict string) {
	switch {
	case m.library.Producer.Lacks(drivers.Idempotence):
		return idempotence, m.client.Name() + ", which has none"
	case m.acks != "all":
		return acks, "acks=" + m.acks
	case m.retries == 0:
		return retries, "retries=0"
	case m.inFlight > 5:
		return inFlight, "more than 5 requests in flight"
	case m.inFlight > 1 && m.library.Validation.IdempotenceNeedsOneInFlight:
		return inFlight, "more than 1 request in flight"
	}
	return "", ""
}

// tooManyInFlight is for a library that refuses this conflict in its current version. If no version is named, the
// service evidently starts, so it has an older one.
func (m *model) tooManyInFlight(v *values) {
	major, _, _ := strings.Cut(m.client.Version(), ".")
	if m.versionGiven {
		v.refuse(inFlight, "idempotence is on and allows at most 5, so %s %s would not start", m.library.Title, major)
		return
	}
	m.rule("%s %s would not start with more than 5 requests in flight; older versions silently turn idempotence off",
		m.library.Title, major)
}

// partitionerClasses gives a scenario's word for each of Kafka's own, by its name in lower case.
var partitionerClasses = map[string]string{
	"roundrobinpartitioner":        "round-robin",
	"uniformstickypartitioner":     "sticky",
	"internals.defaultpartitioner": "murmur2",
}

func (m *model) readPartitioner(v *values) {
	m.partitioner = v.oneOf(partitioner, m.library.Defaults.Partitioner,
		"crc32 consistent consistent_random", "murmur2 murmur2_random", "fnv1a fnv1a_random", "sticky random")
	if v.boolean(ignoreKeys, false) {
		m.partitioner = "sticky"
	}
	if strings.HasSuffix(v.text(keySerializer), ".voidserializer") {
		v.cannotModel(keySerializer, orderClaims,
			"it drops every key, so a key's records are spread over the partitions")
	}
	class := v.text(partitionerClass)
	if word, found := partitionerClasses[strings.TrimPrefix(class, "org.apache.kafka.clients.producer.")]; found {
		m.partitioner = word
		v.honoured[partitionerClass] = word
	} else if class != "" {
		v.cannotModel(partitionerClass, orderClaims,
			"a partitioner of your own decides whether a key stays in one partition")
	}
}
