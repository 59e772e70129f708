package workloads

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/ordeal-harness/ordeal/drivers"
	"github.com/ordeal-harness/ordeal/history"
	"github.com/ordeal-harness/ordeal/workloads/internal/effects"
	"github.com/ordeal-harness/ordeal/workloads/internal/spec"
)

// Topics returns the topics that must exist before Start: name, then those derived from it.
func (c Config) Topics(name string) []string {
	_, groups := c.resolved()
	topics := []string{name}
	if c.Application != nil {
		topics = append(topics, effects.Topics(stageOf(*c.Application, name))...)
	}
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
// "application", "consumer" (the first group) and "consumer NAME" (each further group).
func (c Config) Header(topic string) history.Header {
	h := history.Header{Settings: map[string]map[string]string{}, Scopes: map[string]history.Scope{}}
	addScope := func(name string, role history.Role, program string, settings map[string]string) {
		h.Scopes[name] = history.Scope{Role: role, Program: program}
		h.Settings[name] = settings
	}

	p, groups := c.resolved()
	addScope("producer", history.RoleProducer, libraryName(p.Client), p.Settings())
	if a := c.application(); a != nil {
		program := cmp.Or(a.Image, cmp.Or(a.Command...))
		settings := map[string]string{"program": program, "count": strconv.Itoa(a.Count)}
		addScope("application", history.RoleApplication, program, settings)
		h.Groups = effects.Groups(stageOf(*a, topic), topic)
	}
	for i, g := range groups {
		group := history.Group{Name: g.ID(topic), Topics: g.Topics(topic), Deduplicates: g.Deduplicate}
		group.Scope = "consumer"
		if i > 0 {
			group.Scope += " " + g.Name
		}
		if g.Sink != spec.None {
			group.Sink = g.Sink
		}
		addScope(group.Scope, history.RoleConsumer, libraryName(g.Client), g.Settings())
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

func stageOf(a Application, topic string) effects.Stage {
	return effects.Stage{
		Group: spec.ApplicationGroup(topic), Input: topic, Output: spec.ApplicationTopic(topic),
		Scope: "application", Application: a,
	}
}
