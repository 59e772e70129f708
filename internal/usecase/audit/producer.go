package audit

import (
	"cmp"
	"math"
	"strings"

	"github.com/ordeal-harness/ordeal/drivers"
)

func (m *model) readProducer(r *reading) {
	d := m.defaults()
	m.acks = r.word(acks, d.Acks, "all -1", "1", "0")
	m.retries, m.inFlight = r.number(retries, d.Retries, 0, 0, math.MaxInt32), r.number(inFlight, d.InFlight, 1, 1, 1000)
	m.transactions = r.present("transactional.id")
	m.idempotent = r.flag(idempotence, d.Idempotent || m.transactions)
	m.applyIdempotence(r)

	linger, timeout := r.number("linger.ms", 5, 0, 0, 20), r.number("request.timeout.ms", 30_000, 0, 200, 3000)
	delivery := math.MaxInt32 // which is what librdkafka means by 0
	if r.set["delivery.timeout.ms"].Value != "0" {
		delivery = r.number("delivery.timeout.ms", 120_000, 1, max(linger+timeout, 1000), math.MaxInt32)
	}
	if m.client.Name() == drivers.Java && r.written("delivery.timeout.ms", math.Inf(1)) < r.written("request.timeout.ms", 30_000)+r.written("linger.ms", 0) {
		r.refuse("delivery.timeout.ms", "it is below linger.ms plus request.timeout.ms, so Java would not start")
	}
	m.producerConfig = map[string]any{
		acks: m.acks, idempotence: m.idempotent, retries: m.retries, inFlight: m.inFlight,
		"linger.ms": linger, "request.timeout.ms": timeout, "delivery.timeout.ms": delivery,
		"retry.backoff.ms": r.number("retry.backoff.ms", 100, 0, 1, 200), "batch.size": r.number("batch.size", 16384, 0, 512, 1_000_000),
		"compression.type": r.word("compression.type", "none", "none inherit", "gzip", "snappy", "lz4", "zstd"),
	}
	if r.word("queuing.strategy", "fifo", "fifo", "lifo") == "lifo" {
		r.cannotModel("queuing.strategy", orderClaims, "lifo sends the newest records first")
	}
}

// applyIdempotence applies what idempotence does to other properties, and they to it.
func (m *model) applyIdempotence(r *reading) {
	library := m.client.Name()
	asked := idempotence
	if m.transactions && !r.has(idempotence) {
		asked = "transactional.id"
	}
	if !m.idempotent {
		if m.transactions {
			r.refuse(idempotence, "transactions need it, so %s would not start", library)
		}
		return
	}
	if r.has(asked) && !r.has(acks) && library != drivers.Sarama {
		m.acks = "all"
	}
	if library == drivers.Librdkafka && !r.has(inFlight) {
		m.inFlight = 5
	}
	var against string
	switch {
	case library == drivers.KafkaGo:
		against = "kafka-go, which has none"
	case m.acks != "all":
		against = "acks=" + m.acks
	case m.retries == 0:
		against = "retries=0"
	case m.inFlight > 5 || m.inFlight > 1 && library == drivers.Sarama:
		against = "that many requests in flight"
	default:
		return
	}
	switch crowded := m.acks == "all" && m.retries > 0; {
	case r.has(asked):
		r.refuse(asked, "idempotence cannot go with %s, so %s would not start", against, library)
	case library != drivers.Java:
		r.refuse(cmp.Or(map[bool]string{true: acks}[r.has(acks)], map[bool]string{true: inFlight}[crowded], retries),
			"%s has idempotence on, which cannot go with %s; set %s", library, against, idempotence)
	case crowded && m.versioned && !strings.HasPrefix(m.client.Version(), "3."):
		r.refuse(inFlight, "idempotence is on and allows at most 5, so Java 4 would not start")
	case crowded:
		m.rule("Java 3 turns idempotence off, in silence, for more than 5 requests in flight; Java 4 would not start")
	default:
		m.rule("Java turns idempotence off, in silence, because of %s", against)
	}
	m.idempotent = false
}

func (m *model) readPartitioner(r *reading) {
	m.partitioner = r.word("partitioner", m.defaults().Partitioner, "crc32 consistent consistent_random", "murmur2 murmur2_random", "fnv1a fnv1a_random", "sticky random")
	if r.flag("partitioner.ignore.keys", false) {
		m.partitioner = "sticky"
	}
	if strings.HasSuffix(r.text("key.serializer"), ".voidserializer") {
		r.cannotModel("key.serializer", orderClaims, "it drops every key, so a key's records are spread over the partitions")
	}
	const name = "partitioner.class"
	class := r.text(name)
	if builtIn, found := map[string]string{
		"roundrobinpartitioner": "round-robin", "uniformstickypartitioner": "sticky", "internals.defaultpartitioner": "murmur2",
	}[strings.TrimPrefix(class, "org.apache.kafka.clients.producer.")]; found {
		m.partitioner, r.honoured[name] = builtIn, builtIn
	} else if class != "" {
		r.cannotModel(name, orderClaims, "a partitioner of your own decides whether a key stays in one partition")
	}
}
