package workloads

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/ordeal-harness/ordeal/history"
	"github.com/ordeal-harness/ordeal/workloads/internal/spec"
)

// Config is the `producers`, `consumers` and `application` sections of a scenario. The zero Config is a safe
// workload: keyed idempotent producers, and one group that commits after processing.
type Config struct {
	Producers   Producers    `yaml:"producers" doc:"The producers and their records."`
	Consumers   []Group      `yaml:"consumers" default:"[{}]" doc:"The consumer groups, at most 8. One group needs no list, and an empty list runs none."`
	Application *Application `yaml:"application" doc:"Your own program, in place of consumers."`
}

type (
	// Producers is the `producers` section. Its fields' tags document them.
	Producers = spec.Producers
	// Group is one consumer group of the `consumers` section. Its fields' tags document them.
	Group = spec.Group
	// Application is the `application` section. Its fields' tags document them.
	Application = spec.Application
)

// Validate returns the first contradiction in c, as "PATH: what is wrong and what to do".
func (c Config) Validate() error {
	p, groups, err := spec.Resolve(c.Producers, c.Consumers)
	if err != nil || c.Application == nil {
		return err
	}
	switch _, usual, _ := spec.Resolve(Producers{}, nil); {
	case len(groups) > 0 && !reflect.DeepEqual(groups, usual):
		return errors.New("consumers: the application takes their place: leave them out")
	case p.Client.Driven() || strings.HasPrefix(p.Partitioner, "by-") || p.OnAddPartitions == "drain":
		return errors.New("producers: an application is fed by the built-in client, with no custom partitioner and no drain: leave those out")
	}
	_, err = c.Application.Resolve()
	return err
}

// Fits is Validate for what depends on the rest of the scenario: how long the load lasts, and
// how many partitions the topic ever has.
func (c Config) Fits(duration time.Duration, partitions int) error {
	p, groups := c.resolved()
	if records := float64(p.Rate) * duration.Seconds(); p.Rate != spec.Unlimited && records < float64(len(p.KeyNames)) {
		return fmt.Errorf("producers.key-names: %d keys are listed and only %.0f records are sent, so some would get none: raise rate or duration", len(p.KeyNames), records)
	}
	if p.Handover != nil && p.Handover.At >= duration {
		return fmt.Errorf("producers.handover.at: the load ends after %s: hand over before that", duration)
	}
	for i, g := range groups {
		if g.Rewind != nil && g.Rewind.At >= duration {
			return fmt.Errorf("consumers.%d.rewind.at: the load ends after %s: rewind before that", i, duration)
		}
		if g.SlowPartition != nil && g.SlowPartition.Partition >= partitions {
			return fmt.Errorf("consumers.%d.slow-partition.partition: the topic has no partition %d: write 0 to %d", i, g.SlowPartition.Partition, partitions-1)
		}
	}
	return nil
}

// resolved is for methods that only describe c, and so have no use for Validate's error.
func (c Config) resolved() (Producers, []Group) {
	p, groups, _ := spec.Resolve(c.Producers, c.Consumers)
	if c.Application != nil {
		return p, nil
	}
	return p, groups
}

func (c Config) application() *Application {
	if c.Application == nil {
		return nil
	}
	resolved, _ := c.Application.Resolve()
	return &resolved
}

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

// Describe returns what a history's header says of the workload on the topic name. The settings
// are the effective ones, by scenario key and Kafka property, in the scopes "producer",
// "consumer" (the first group) and "consumer NAME" (each further group).
func (c Config) Describe(name string) (groups []history.Group, settings map[string]map[string]string) {
	p, resolved := c.resolved()
	settings = map[string]map[string]string{"producer": p.Settings()}
	if a := c.application(); a != nil {
		groups = []history.Group{{Name: spec.ApplicationGroup(name), Topics: []string{name}, Output: spec.ApplicationTopic(name)}}
		settings["application"] = map[string]string{"program": cmp.Or(append([]string{a.Image}, a.Command...)...), "count": strconv.Itoa(a.Count)}
	}
	for i, g := range resolved {
		described := history.Group{Name: g.ID(name), Topics: g.Topics(name), Deduplicates: g.Deduplicate}
		if g.Sink != spec.None {
			described.Sink = g.Sink
		}
		groups = append(groups, described)
		scope := "consumer"
		if i > 0 {
			scope += " " + g.Name
		}
		settings[scope] = g.Settings()
	}
	return groups, settings
}

// Unfit says why the workload cannot run with its clients on a version of Kafka, or returns "".
func (c Config) Unfit(kafka string) string {
	_, groups := c.resolved()
	if strings.HasPrefix(kafka, "3.") && slices.ContainsFunc(groups, func(g Group) bool { return g.Config.Protocol == spec.NewProtocol }) {
		return "group.protocol=consumer needs Kafka 4"
	}
	if err := c.unfitClients(); err != nil {
		return err.Error()
	}
	return ""
}

func (c Config) unfitClients() error {
	p, groups := c.resolved()
	err := p.Unfit()
	if usual, _, _ := spec.Resolve(Producers{}, nil); c.Application != nil && p.RecordSize != usual.RecordSize {
		err = errors.New("producers.record-size: application.record sets the size: leave this out")
	}
	for _, g := range groups {
		err = cmp.Or(err, g.Unfit())
	}
	return cmp.Or(err, spec.Unsupported(c.Producers, c.Consumers))
}
