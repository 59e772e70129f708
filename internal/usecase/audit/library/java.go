package library

import (
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/ordeal-harness/ordeal/drivers"
)

const (
	producerPackage = "org.apache.kafka.clients.producer."
	consumerPackage = "org.apache.kafka.clients.consumer."
)

// javaClasses holds the partitioners and assignors of kafka-clients.
var javaClasses = map[string]struct {
	property string
	// word is a scenario's.
	word string
	// removed is the first version that lacks it.
	removed string
}{
	producerPackage + "RoundRobinPartitioner":        {PartitionerClass, "round-robin", ""},
	producerPackage + "UniformStickyPartitioner":     {PartitionerClass, "sticky", "4.0"},
	producerPackage + "internals.DefaultPartitioner": {PartitionerClass, "murmur2", "4.0"},
	consumerPackage + "RangeAssignor":                {Assignors, "range", ""},
	consumerPackage + "RoundRobinAssignor":           {Assignors, "round-robin", ""},
	consumerPackage + "StickyAssignor":               {Assignors, "sticky", ""},
	consumerPackage + "CooperativeStickyAssignor":    {Assignors, "cooperative-sticky", ""},
}

// classes lists those that this version has for a property.
func (l Library) classes(property string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(javaClasses)), func(name string) bool {
		class := javaClasses[name]
		return class.property != property || class.removed != "" && l.since(class.removed) && l.ReadsProperties()
	})
}

// javaRules are those between the properties of kafka-clients, other than idempotence's.
func (l Library) javaRules(c config) *Refusal {
	if l.Role == drivers.AsConsumer {
		return l.javaConsumerRules(c)
	}
	oneAttempt := min(c.number(Linger)+c.number(RequestTimeout), math.MaxInt32)
	switch {
	case c.has(DeliveryTimeout) && c.number(DeliveryTimeout) < oneAttempt:
		return refuse("it is below linger.ms ("+c.values[Linger]+") plus request.timeout.ms ("+
			c.values[RequestTimeout]+")", DeliveryTimeout)
	case c.values["transaction.two.phase.commit.enable"] == "true" && c.has(transactionTimeout):
		return refuse("a transaction with two-phase commit has no time-out", transactionTimeout)
	}
	return nil
}

func (l Library) javaConsumerRules(c config) *Refusal {
	isNew := strings.EqualFold(c.values[GroupProtocol], ConsumerProtocol)
	forbidden := []string{"share.acknowledgement.mode", "share.acquire.mode"}
	if !isNew && l.since("3.9") {
		forbidden = append(forbidden, RemoteAssignor)
	} else if isNew && l.since("4.0") {
		forbidden = append(forbidden, Assignors, heartbeatInterval, sessionTimeout)
	}
	for _, name := range forbidden {
		if c.has(name) && c.values[name] != "" {
			return refuse("it cannot be set with group.protocol="+strings.ToLower(c.values[GroupProtocol]), name)
		}
	}
	isMissing := func(class string) bool { return !slices.Contains(l.classes(Assignors), class) }
	switch {
	case c.values[GroupID] == "" && (isNew || l.since("4.0")):
		return refuse("its value must be a name, and not empty", GroupID)
	case slices.ContainsFunc(list(c.values[Assignors]), isMissing) && (!isNew || !l.since("3.8")):
		return refuse("its value must list classes, such as "+strings.Join(l.classes(Assignors), ", "), Assignors)
	case isNew: // Its broker keeps the time-outs.
	case c.number(heartbeatInterval) < 0:
		return refuse("its value must not be negative", heartbeatInterval)
	case c.number(heartbeatInterval) >= c.number(sessionTimeout):
		return refuse("heartbeat.interval.ms is not below session.timeout.ms", heartbeatInterval, sessionTimeout)
	}
	return nil
}
