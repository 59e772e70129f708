package library

import (
	"cmp"
	"slices"

	"github.com/ordeal-harness/ordeal/drivers"
)

// librdkafkaRules are those between its properties, other than what idempotence does in every library.
func (l Library) librdkafkaRules(c config, s *Settings) *Refusal {
	const backoff, maxBackoff = "reconnect.backoff.ms", "reconnect.backoff.max.ms"
	if c.number(maxBackoff) < c.number(backoff) {
		return refuse(maxBackoff+" is below "+backoff, maxBackoff, backoff)
	}
	if l.Role == drivers.AsConsumer {
		return cmp.Or(librdkafkaAssignors(c), librdkafkaGroup(c), librdkafkaFetch(c))
	}
	return cmp.Or(librdkafkaAssignors(c), librdkafkaIdempotence(c, *s), librdkafkaTimeouts(c, s))
}

func librdkafkaAssignors(c config) *Refusal {
	if c.values[protocolType] != "consumer" && c.values[GroupProtocol] != ConsumerProtocol {
		return refuse("its assignors are only for the type consumer", protocolType)
	}
	assignors := list(c.values[Assignors])
	for _, name := range assignors {
		if _, problem := oneOf(name, false, "range", "roundrobin", "cooperative-sticky"); problem != "" {
			return refuse("each assignor must be "+problem, Assignors)
		}
	}
	if slices.Contains(assignors, "cooperative-sticky") && len(slices.Compact(assignors)) > 1 {
		return refuse("a cooperative assignor cannot go with an eager one", Assignors)
	}
	return nil
}

func librdkafkaGroup(c config) *Refusal {
	if c.values[GroupProtocol] != ConsumerProtocol {
		if c.number(pollInterval) < c.number(sessionTimeout) {
			return refuse(pollInterval+" is below "+sessionTimeout, pollInterval, sessionTimeout)
		}
		return nil
	}
	for _, name := range []string{sessionTimeout, Assignors, protocolType, heartbeatInterval} {
		if c.has(name) {
			return refuse("it cannot be set with group.protocol=consumer", name)
		}
	}
	return nil
}

func librdkafkaFetch(c config) *Refusal {
	const fetch, message, receive = "fetch.max.bytes", "message.max.bytes", "receive.message.max.bytes"
	fetched := c.number(fetch)
	if !c.has(fetch) {
		fetched = max(min(fetched, c.number("queued.max.messages.kbytes")*1024), c.number(message))
	}
	switch least := c.number("fetch.min.bytes"); {
	case least < 1 || least > 100_000_000: // Its table has the wider range of a share consumer.
		return refuse("its value must be from 1 to 100000000", "fetch.min.bytes")
	case fetched < c.number(message):
		return refuse(fetch+" is below "+message, fetch)
	case c.has(receive) && c.number(receive) < fetched+512:
		return refuse(receive+" is below "+fetch+" plus 512", receive)
	}
	return nil
}

func librdkafkaIdempotence(c config, s Settings) *Refusal {
	const threshold, gapless = "queue.buffering.backpressure.threshold", "enable.gapless.guarantee"
	switch {
	case !s.Idempotent && c.values[gapless] == "true":
		return refuse("it needs idempotence", gapless)
	case s.Idempotent && c.number(threshold) > 1:
		return refuse("with idempotence it must be 1", threshold)
	case s.Idempotent && s.NewestFirst:
		return refuse("with idempotence it must be fifo", QueuingStrategy)
	}
	return nil
}

// librdkafkaTimeouts also shortens a default that would be too long.
func librdkafkaTimeouts(c config, s *Settings) *Refusal {
	const socket = "socket.timeout.ms"
	transaction, delivery := int(c.number(transactionTimeout)), s.DeliveryTimeout
	switch {
	case !s.Transactional:
	case c.has(socket) && int(c.number(socket)) > transaction+100:
		return refuse("it is over 100 above "+transactionTimeout, socket)
	case !c.has(DeliveryTimeout):
		delivery = transaction
	case delivery > transaction:
		return refuse("it is above "+transactionTimeout, DeliveryTimeout)
	}
	if delivery == 0 || float64(delivery) > c.number(librdkafkaNames[Linger]) {
		return nil
	}
	if c.has(Linger) {
		return refuse("a record would time out while it lingers", DeliveryTimeout, Linger)
	}
	s.Linger = delivery - 1
	return nil
}
