package audit

import (
	"math"
	"strings"

	"github.com/ordeal-harness/ordeal/internal/usecase/audit/library"
)

func (m *model) readProducer(c client) {
	m.acks = honour(c, acks, c.Acks)
	if m.acks != "all" && m.acks != "1" && m.acks != "0" {
		c.refuse(acks, "a broker refuses every write unless it is all, 1 or 0")
	}
	m.retries = honour(c, retries, c.Retries)
	m.inFlight = c.shortened(inFlight, c.InFlight, 1, 1000)
	m.transactions = c.Transactional
	honour(c, transactionalID, "(set)")
	m.idempotent = honour(c, idempotence, c.Idempotent)
	m.explainIdempotence(c)

	m.producerConfig = map[string]any{
		acks: m.acks, idempotence: m.idempotent, retries: m.retries, inFlight: m.inFlight,
		library.RetryBackoff: c.shortened(library.RetryBackoff, c.RetryBackoff, 1, 200),
		library.BatchSize:    c.shortened(library.BatchSize, c.BatchSize, 512, 1_000_000),
		library.Compression:  honour(c, library.Compression, c.Compression),
	}
	m.readProducerTimeouts(c)
	if c.NewestFirst {
		c.cannotModel(library.QueuingStrategy, orderClaims, "lifo sends the newest records first")
	}
	m.readPartitioner(c)
}

func (m *model) readProducerTimeouts(c client) {
	linger := c.shortened(library.Linger, c.Linger, 0, 20)
	request := c.shortened(library.RequestTimeout, c.RequestTimeout, 200, 3000)
	delivery := c.DeliveryTimeout
	if delivery == 0 && c.library.Dialect == library.Librdkafka {
		delivery = math.MaxInt32
	}
	m.producerConfig[library.Linger] = linger
	m.producerConfig[library.RequestTimeout] = request
	m.producerConfig[library.DeliveryTimeout] =
		c.shortened(library.DeliveryTimeout, delivery, max(linger+request, 1000), math.MaxInt32)
}

// explainIdempotence says why a producer is not idempotent, where its library's documentation says that it would be.
func (m *model) explainIdempotence(c client) {
	if c.Idempotent || c.has(idempotence) {
		return
	}
	if m.ofProducer.library.Defaults.Idempotent {
		_, conflict := c.library.IdempotenceConflict(c.Settings)
		m.rule("%s silently turns idempotence off because of %s", m.ofProducer.library.Title, conflict)
	} else {
		m.rule("%s is not idempotent by default", c.library)
	}
}

func (m *model) readPartitioner(c client) {
	m.partitioner = c.Partitioner
	honour(c, partitioner, m.partitioner)
	honour(c, partitionerClass, m.partitioner)
	if !c.has(partitionerClass) {
		honour(c, ignoreKeys, m.partitioner == "sticky")
	}
	if c.withheld(partitionerClass) {
		c.cannotModel(partitionerClass, orderClaims,
			"a partitioner of your own decides whether a key stays in one partition")
	}
	if strings.HasSuffix(c.value(keySerializer), ".VoidSerializer") {
		c.cannotModel(keySerializer, orderClaims,
			"it drops every key, so a key's records are spread over the partitions")
	}
}
