package workloads

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/ordeal-harness/ordeal/history"
	"github.com/ordeal-harness/ordeal/internal/util/keyerr"
	"github.com/ordeal-harness/ordeal/workloads/internal/effects"
	"github.com/ordeal-harness/ordeal/workloads/internal/spec"
)

// anyRun stands for the topic that a run will draw, where only the relations between names matter.
const anyRun = "ordeal-RANDOM"

// stages returns the `application` section as it runs on a topic. It is for methods that have no use for Validate's
// error.
func (c Config) stages(topic string) []effects.Stage {
	resolved, _ := spec.ResolveStages(c.Application, topic)
	var stages []effects.Stage
	for i, a := range resolved {
		scope := "application"
		if i > 0 {
			scope += " " + a.Name
		}
		stages = append(stages, effects.Stage{
			Name: a.Name, Group: a.Group, Input: a.Input, Output: a.Output, Scope: scope, Application: a,
		})
	}
	return stages
}

// driven says that the application writes the log, and Ordeal's producers do not.
func (c Config) driven() bool { return len(c.Application) > 0 && c.Application[0].Drive != nil }

// effectTopics returns the topics in which a stage's effects are read.
func effectTopics(s effects.Stage) []string {
	if !s.Application.HasEffects() {
		return nil
	}
	return effects.Topics(s)
}

func (c Config) validateApplication(producers ProducerList, groups []Group) error {
	defaultProducers, defaultGroups := Config{}.resolved()
	if len(groups) > 0 && !reflect.DeepEqual(groups, defaultGroups) {
		return keyerr.Errorf("consumers", "the application takes their place: leave them out")
	}
	if slices.ContainsFunc(producers, cannotFeedApplication) {
		return keyerr.Errorf("producers", "an application is fed by the built-in client, "+
			"with no custom partitioner, no drain and no tombstones: leave those out")
	}
	if c.driven() && len(producers) > 1 {
		return keyerr.Errorf("producers", "a driven application is the only producer: write one entry, not a list")
	}
	if c.driven() && !reflect.DeepEqual(clientOnly(producers[0]), clientOnly(defaultProducers[0])) {
		return keyerr.Errorf("producers", "a driven application is the producer, and has settings of its own: "+
			"keep only rate, keys, key-names, key-weights, distribution and payload")
	}
	if _, err := spec.ResolveStages(c.Application, anyRun); err != nil {
		return err
	}
	stages := c.stages(anyRun)
	for i, s := range stages {
		if err := validateStage(s, stages[:i]); err != nil {
			return keyerr.Under(spec.StagePath(i, len(stages)), err)
		}
	}
	return nil
}

func cannotFeedApplication(p Producers) bool {
	return p.Client.Driven() || strings.HasPrefix(p.Partitioner, "by-") || p.OnAddPartitions == spec.Drain ||
		p.DeletePercent > 0
}

// clientOnly leaves out what says which records are sent, and how fast.
func clientOnly(p Producers) Producers {
	return Producers{
		Count: p.Count, Defaults: p.Defaults, Ownership: p.Ownership, RecordKey: p.RecordKey, Threads: p.Threads,
		Partitioner: p.Partitioner, Handover: p.Handover, Transactions: p.Transactions, Config: p.Config,
	}
}

func validateStage(s effects.Stage, earlier []effects.Stage) error {
	if err := effects.Validate(s.Application); err != nil {
		return err
	}
	if key := s.Application.KeyThatUses("receiver"); key != "" && !effects.Receives(s.Application) {
		return keyerr.Errorf(key, "{{receiver}} serves the paths of http effects, and there is none: "+
			"add one, such as {http: /charges}")
	}
	readable := []string{s.Input}
	if len(earlier) > 0 {
		readable = []string{earlier[0].Input}
	}
	for _, e := range earlier {
		readable = append(readable, effectTopics(e)...)
	}
	if !slices.Contains(readable, s.Input) {
		return keyerr.Errorf("input", "no earlier stage has its effects in %s: name a topic in which one has", s.Input)
	}
	for _, topic := range effectTopics(s) {
		if slices.Contains(readable, topic) {
			return keyerr.Errorf("effects", "%s is an input, or holds an earlier stage's effects: "+
				"each stage needs topics of its own", topic)
		}
	}
	return nil
}

// ValidateClaim returns what the application cannot be held to, as a *keyerr.Error. It follows Validate.
func (c Config) ValidateClaim(claim history.Claim) error {
	if c.driven() && claim.Order == history.TotalOrder {
		return keyerr.Under("claim.order", errors.New("a driven application gets several keys at once, "+
			"which are in no order: claim key"))
	}
	for i, s := range c.stages(anyRun) {
		if err := effects.ValidateClaim(s.Application, claim.Delivery); err != nil {
			return keyerr.Under(spec.StagePath(i, len(c.Application)), err)
		}
	}
	return nil
}

// stageTopics returns the log, and then the topics that the stages write.
func (c Config) stageTopics(name string) (topics []string) {
	for _, s := range c.stages(name) {
		for _, topic := range append([]string{s.Input, s.Output}, effectTopics(s)...) {
			if !slices.Contains(topics, topic) {
				topics = append(topics, topic)
			}
		}
	}
	return topics
}

// FixedNames returns the topics and groups whose names the scenario has fixed, or that derive from such a name. Unlike
// those that a run draws, they may be in use on a cluster already.
func (c Config) FixedNames() (topics, groups []string) {
	topics = slices.DeleteFunc(c.stageTopics(anyRun), func(name string) bool { return strings.Contains(name, anyRun) })
	for _, s := range c.stages(anyRun) {
		if !strings.HasPrefix(s.Group, anyRun) {
			groups = append(groups, s.Group)
		}
	}
	return topics, groups
}

// describeStages adds the application to a header that has the producers' scope.
func (c Config) describeStages(h *history.Header, topic string) {
	for _, s := range c.stages(topic) {
		a := s.Application
		program := cmp.Or(a.Image, cmp.Or(a.Command...))
		h.Scopes[s.Scope] = history.Scope{Role: history.RoleApplication, Program: program}
		h.Settings[s.Scope] = map[string]string{"program": program, "count": strconv.Itoa(a.Count)}
		if a.Shares() {
			maps.Copy(h.Settings[s.Scope], a.ShareConfig())
			h.Settings[s.Scope]["group-type"] = spec.Share
		}
		if a.HasEffects() {
			h.Groups = append(h.Groups, effects.Groups(s, cmp.Or(c.Application[0].Input, topic))...)
		}
		if a.Drive != nil { // no setting of the built-in client is in force, and none may be blamed
			load := h.Settings["producer"]
			h.Scopes["producer"] = history.Scope{Role: history.RoleProducer, Program: program}
			h.Settings["producer"] = map[string]string{"rate": load["rate"], "record-size": fmt.Sprint(len(a.Record))}
		}
	}
}
