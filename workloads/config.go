package workloads

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/ordeal-harness/ordeal/internal/util/keyerr"
	"github.com/ordeal-harness/ordeal/workloads/internal/spec"
)

// Config is the `producers`, `consumers` and `application` sections of a scenario, as its loader returns them. The
// zero Config is a safe workload: keyed idempotent producers, and one group that commits after processing.
type Config struct {
	Producers   ProducerList  `yaml:"producers" default:"[{}]" min:"1" max:"8"`
	Consumers   []Group       `yaml:"consumers" default:"[{}]"`
	Application []Application `yaml:"application" min:"1" max:"8"`
}

type (
	// ProducerList is the `producers` section.
	ProducerList = spec.ProducerList
	// Producers is one of its entries.
	Producers = spec.Producers
	// Group is one consumer group of the `consumers` section.
	Group = spec.Group
	// Application is one stage of the `application` section.
	Application = spec.Application
)

// Partitioners lists the values of `producers.partitioner` and `producers.handover.partitioner`.
func Partitioners() []string {
	return []string{"murmur2", "crc32", "fnv1a", "round-robin", "sticky", "by-type", "by-entity"}
}

// Validate returns the first contradiction in c, as a *keyerr.Error.
func (c Config) Validate() error {
	producers, groups, err := c.Producers.Resolve(c.Consumers)
	if err != nil || c.Application == nil {
		return err
	}
	return c.validateApplication(producers, groups)
}

// ValidateCompaction is Validate for what depends on whether the topic is compacted.
func (c Config) ValidateCompaction(compacted bool) error {
	keyless := slices.IndexFunc(c.Producers, func(p Producers) bool { return p.RecordKey == spec.None })
	switch {
	case !compacted:
	case keyless >= 0:
		return c.Producers.Blame(keyless,
			keyerr.Errorf("producers.record-key", "a compacted topic refuses records without a key: leave this out"))
	case c.driven():
		return keyerr.Errorf("application.drive", "a driven application chooses its own keys, so Ordeal could not "+
			"tell which records compaction may remove: set the topic's cleanup.policy to delete")
	}
	return nil
}

// SharesGroups says whether any group is a share group.
func (c Config) SharesGroups() bool {
	return slices.ContainsFunc(c.Consumers, Group.Shares) || slices.ContainsFunc(c.Application, Application.Shares)
}

// LimitsShareGroups says whether a share group has a delivery limit or a lock duration of its own.
func (c Config) LimitsShareGroups() bool {
	limits := func(config map[string]string) bool {
		return config["share.delivery.count.limit"] != "" || config["share.record.lock.duration.ms"] != ""
	}
	return slices.ContainsFunc(c.Consumers, func(g Group) bool { return limits(g.GroupConfig()) }) ||
		slices.ContainsFunc(c.Application, func(a Application) bool { return limits(a.GroupConfig) })
}

// Fits is Validate for what depends on the rest of the scenario: how long the load lasts, and how many partitions
// the topic ever has.
func (c Config) Fits(duration time.Duration, partitions int) error {
	producers, groups := c.resolved()
	for i, p := range producers {
		if err := producersFit(p, duration); err != nil {
			return c.Producers.Blame(i, err)
		}
	}
	for i, g := range groups {
		if err := groupFits(g, duration, partitions); err != nil {
			return keyerr.Under("consumers."+strconv.Itoa(i), err)
		}
	}
	return nil
}

func producersFit(p Producers, duration time.Duration) error {
	records := float64(p.Rate) * duration.Seconds()
	if p.Rate != spec.Unlimited && records < float64(len(p.KeyNames)) {
		return keyerr.Errorf("producers.key-names", "%d keys are listed and only %.0f records are sent, "+
			"so some would get none: raise rate or duration", len(p.KeyNames), records)
	}
	if p.Handover != nil && p.Handover.At >= duration {
		return keyerr.Errorf("producers.handover.at", "the load ends after %s: hand over before that", duration)
	}
	return nil
}

func groupFits(g Group, duration time.Duration, partitions int) error {
	if g.Rewind != nil && g.Rewind.At >= duration {
		return keyerr.Errorf("rewind.at", "the load ends after %s: rewind before that", duration)
	}
	if g.StartAt >= duration {
		return keyerr.Errorf("start-at", "the load ends after %s: start before that", duration)
	}
	if slow := g.SlowPartition; slow != nil && slow.Partition >= partitions {
		return keyerr.Errorf("slow-partition.partition", "the topic has no partition %d: write 0 to %d",
			slow.Partition, partitions-1)
	}
	return nil
}

// Unfit says why the workload cannot run with its clients on a version of Kafka, or returns "".
func (c Config) Unfit(kafka string) string {
	_, groups := c.resolved()
	usesNewProtocol := func(g Group) bool { return g.Config.Protocol == spec.NewProtocol }
	if strings.HasPrefix(kafka, "3.") && slices.ContainsFunc(groups, usesNewProtocol) {
		return "group.protocol=consumer needs Kafka 4"
	}
	if err := c.checkClients(); err != nil {
		return err.Error()
	}
	return ""
}

// checkClients returns the first thing that c asks of a client which that client cannot do.
func (c Config) checkClients() error {
	producers, groups := c.resolved()
	defaultProducers, _ := Config{}.resolved()
	if c.Application != nil && producers.Shared().RecordSize != defaultProducers.Shared().RecordSize {
		return keyerr.Errorf("producers.record-size", "application.record sets the size: leave this out")
	}
	var err error
	for i, p := range producers {
		err = cmp.Or(err, c.Producers.Blame(i, p.Unfit()))
	}
	for _, g := range groups {
		err = cmp.Or(err, g.Unfit())
	}
	return cmp.Or(err, c.Producers.Unsupported(c.Consumers))
}

// resolved returns the sections with their defaults. It is for methods that have no use for Validate's error.
func (c Config) resolved() (ProducerList, []Group) {
	p, groups, _ := c.Producers.Resolve(c.Consumers)
	if c.Application != nil {
		return p, nil
	}
	return p, groups
}
