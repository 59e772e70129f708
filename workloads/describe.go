package workloads

import (
	"slices"
	"strconv"

	"github.com/ordeal-harness/ordeal/drivers"
	"github.com/ordeal-harness/ordeal/history"
	"github.com/ordeal-harness/ordeal/workloads/internal/produce"
	"github.com/ordeal-harness/ordeal/workloads/internal/spec"
)

// Topics returns the topics that must exist before Start: name, or the application's fixed input in its place,
// and then the others.
func (c Config) Topics(name string) []string {
	if c.Application != nil {
		return c.stageTopics(name)
	}
	_, groups := c.resolved()
	topics := []string{name}
	for _, g := range groups {
		if topic := g.OutputTopic(name); topic != "" {
			topics = append(topics, topic)
		}
	}
	if slices.ContainsFunc(groups, Group.Replays) {
		topics = append(topics, spec.ReplayTopic(name))
	}
	return topics
}

// Header returns the part of a history's header that describes the workload on a topic: Groups, Settings and
// Scopes. The settings are the effective ones, by scenario key and Kafka property, in the scopes "producer",
// "application" and "consumer" (the first entry, stage or group), and "producer entry N", "application NAME" and
// "consumer NAME" (each further one).
func (c Config) Header(topic string) history.Header {
	h := history.Header{Settings: map[string]map[string]string{}, Scopes: map[string]history.Scope{}}
	producers, groups := c.resolved()
	describeProducers(&h, producers)
	c.describeStages(&h, topic)
	for i, g := range groups {
		group := history.Group{Name: g.ID(topic), Topics: g.Topics(topic), Deduplicates: g.Deduplicate}
		group.Scope, group.StartAt = "consumer", g.StartAt.Seconds()
		if i > 0 {
			group.Scope += " " + g.Name
		}
		if g.Sink != spec.None {
			group.Sink = g.Sink
		}
		settings := g.Settings()
		if g.Config.OffsetReset == spec.Latest {
			settings["stored-offsets"] = strconv.FormatBool(hasStoredOffsets(g))
		}
		h.Scopes[group.Scope] = history.Scope{Role: history.RoleConsumer, Program: libraryName(g.Client)}
		h.Settings[group.Scope] = settings
		h.Groups = append(h.Groups, group)
	}
	return h
}

// ProducerScope names the scope of a header that describes an entry of the producers.
func ProducerScope(index int) string {
	if index == 0 {
		return "producer"
	}
	return "producer entry " + strconv.Itoa(index+1)
}

func describeProducers(h *history.Header, producers ProducerList) {
	slot := 0
	for i, p := range producers {
		scope := history.Scope{Role: history.RoleProducer, Program: libraryName(p.Client)}
		for n := 0; n < p.Count && len(producers) > 1; n++ {
			scope.Clients = append(scope.Clients, produce.Label(slot))
			slot++
		}
		h.Scopes[ProducerScope(i)] = scope
		h.Settings[ProducerScope(i)] = p.Settings()
	}
}

// Throughput returns the rate of all producers together, as a scenario writes it, and the bytes in a record's value.
func (c Config) Throughput() (rate, recordSize string) {
	producers, _ := c.resolved()
	return producers.Rate().String(), c.Header("").Setting(history.RoleProducer, "record-size")
}

// libraryName is empty for the built-in client.
func libraryName(client drivers.Client) string {
	if !client.Driven() {
		return ""
	}
	return string(client)
}
