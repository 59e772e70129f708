package workloads

import (
	"slices"
	"strconv"

	"github.com/ordeal-harness/ordeal/drivers"
	"github.com/ordeal-harness/ordeal/history"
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
// "application" and "consumer" (the first stage or group), and "application NAME" and "consumer NAME"
// (each further one).
func (c Config) Header(topic string) history.Header {
	h := history.Header{Settings: map[string]map[string]string{}, Scopes: map[string]history.Scope{}}
	addScope := func(name string, role history.Role, program string, settings map[string]string) {
		h.Scopes[name] = history.Scope{Role: role, Program: program}
		h.Settings[name] = settings
	}

	p, groups := c.resolved()
	addScope("producer", history.RoleProducer, libraryName(p.Client), p.Settings())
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
		addScope(group.Scope, history.RoleConsumer, libraryName(g.Client), settings)
		h.Groups = append(h.Groups, group)
	}
	return h
}

// libraryName is empty for the built-in client.
func libraryName(client drivers.Client) string {
	if !client.Driven() {
		return ""
	}
	return string(client)
}
