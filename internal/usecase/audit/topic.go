package audit

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/ordeal-harness/ordeal/internal/usecase/audit/framework"
)

// readTopic takes Kafka's defaults for what is not given, except where those would spare the service: one partition
// keeps every order. Three replicas spare it nothing, since min.insync.replicas decides how many must have a write.
func (m *model) readTopic(v *values) {
	brokers := limits{valid: 1, low: 1, high: 5}
	m.replicas = cmp.Or(m.Replicas, v.number(replicas, 3, brokers))
	m.minISR = cmp.Or(m.MinISR, v.number(minISR, 1, brokers))
	if m.minISR > m.replicas {
		const why = "it is above the %d replicas, so no write with acks=all could succeed"
		if m.MinISR > 0 {
			v.err = cmp.Or(v.err, fmt.Errorf("--min-insync-replicas: "+why, m.replicas))
		}
		v.refuse(minISR, why, m.replicas)
	}
	m.partitions = v.number(partitions, 3, limits{valid: 1, low: 1, high: 6})
	m.unclean = v.boolean(unclean, false)
	m.flushes = v.value(flushMessages) == "1"
	if m.flushes {
		v.honoured[flushMessages] = "1"
	}
	m.readRemoval(v)
}

// topicKey returns the key for a property that a topic's file lacks. The file may be a KafkaTopic of Strimzi's.
func (f *file) topicKey(name string) string {
	below := func(prefix string) bool {
		return slices.ContainsFunc(f.client.Settings, func(s framework.Setting) bool {
			return strings.HasPrefix(s.Name, prefix)
		})
	}
	isConfig := name != replicas && name != partitions
	switch {
	case below("spec.") && name == replicas:
		return "spec.replicas"
	case below("spec.") && isConfig:
		return "spec.config." + name
	case below("spec."):
		return "spec." + name
	case below("config.") && isConfig:
		return "config." + name
	}
	return name
}
