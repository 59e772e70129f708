package workloads

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/ordeal-harness/ordeal/history"
	"github.com/ordeal-harness/ordeal/workloads/internal/spec"
)

// Topics returns the topics that must exist before Start: name, then those derived from it.
func (c Config) Topics(name string) []string {
	_, groups := c.resolved()
	topics := []string{name}
	if c.Application != nil {
		topics = append(topics, spec.ApplicationTopic(name))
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

// Describe returns what a history's header says of the workload on the topic name. The settings are the effective
// ones, by scenario key and Kafka property, in the scopes "producer", "application", "consumer" (the first group)
// and "consumer NAME" (each further group).
func (c Config) Describe(name string) (groups []history.Group, settings map[string]map[string]string) {
	p, resolved := c.resolved()
	settings = map[string]map[string]string{"producer": p.Settings()}
	if a := c.application(); a != nil {
		groups = append(groups, describeApplication(*a, name))
		settings["application"] = map[string]string{
			"program": cmp.Or(a.Image, cmp.Or(a.Command...)),
			"count":   strconv.Itoa(a.Count),
		}
	}
	for i, g := range resolved {
		groups = append(groups, describeGroup(g, name))
		scope := "consumer"
		if i > 0 {
			scope += " " + g.Name
		}
		settings[scope] = g.Settings()
	}
	return groups, settings
}

func describeApplication(_ Application, topic string) history.Group {
	return history.Group{Name: spec.ApplicationGroup(topic), Topics: []string{topic}, Output: spec.ApplicationTopic(topic)}
}

func describeGroup(g Group, topic string) history.Group {
	described := history.Group{Name: g.ID(topic), Topics: g.Topics(topic), Deduplicates: g.Deduplicate}
	if g.Sink != spec.None {
		described.Sink = g.Sink
	}
	return described
}
