package history

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Version 1 had names and sentences where version 2 has fields. This file alone knows what they
// meant. It describes files that exist, so a new back end or fault never changes it.

// FromVersion1 returns a header of version 1 with the fields that version 2 added. It leaves
// Version as it is. A Reader does this itself.
func FromVersion1(h Header) Header {
	switch h.Cluster.Kind {
	case "docker":
		h.Cluster.Driven = true
		h.Cluster.Replicates = true
	case "embedded":
		h.Cluster.Driven = true
	case "external":
		h.Cluster.Driven = true
		h.Cluster.Replicates = true
		h.Cluster.Shared = true
	}
	h.FaultKinds = version1FaultKinds()
	h.Scopes = map[string]Scope{}
	for scope, settings := range h.Settings {
		program := cmp.Or(settings["client"], settings["program"])
		if program == "built-in" {
			program = ""
		}
		h.Scopes[scope] = Scope{Role: version1Role(scope), Program: program}
	}
	h.Groups = slices.Clone(h.Groups)
	for i, g := range h.Groups {
		h.Groups[i].Scope = version1Scope(h, g.Name)
	}
	return h
}

var version1Broker = regexp.MustCompile(`broker (\d+)`)

// Version1Brokers returns the brokers that a FaultStart's text names, such as "broker 1, broker 3".
// Version 1 has no FaultTarget events.
func Version1Brokers(target string) (ids []int32) {
	for _, match := range version1Broker.FindAllStringSubmatch(target, -1) {
		if id, err := strconv.ParseInt(match[1], 10, 32); err == nil {
			ids = append(ids, int32(id))
		}
	}
	return ids
}

// version1Role reads a scope such as "producer", "Topics" or "consumer billing".
func version1Role(scope string) Role {
	word, _, _ := strings.Cut(strings.ToLower(scope), " ")
	if strings.HasPrefix(word, string(RoleConsumer)) {
		return RoleConsumer
	}
	role := Role(strings.TrimSuffix(word, "s"))
	if slices.Contains([]Role{RoleBroker, RoleTopic, RoleProducer, RoleApplication}, role) {
		return role
	}
	return RoleOther
}

// version1Scope finds a group's settings. Its id was the run's topic, a dash and the setting "name".
func version1Scope(h Header, group string) (found string) {
	longest := 0
	for _, scope := range slices.Sorted(maps.Keys(h.Settings)) {
		name := h.Settings[scope]["name"]
		if h.RoleOf(scope) == RoleConsumer && strings.HasSuffix(group, "-"+name) && len(name) > longest {
			found = scope
			longest = len(name)
		}
	}
	return found
}

func version1FaultKinds() map[string]FaultKind {
	return map[string]FaultKind{
		"kill":            {Effect: "killed", Traits: []Trait{StopsNodes}},
		"stop":            {Effect: "stopped", Traits: []Trait{StopsNodes}},
		"pause":           {Effect: "paused", Traits: []Trait{StopsNodes}},
		"power-loss":      {Effect: "cut from power", Traits: []Trait{LosesUnflushed, StopsNodes}},
		"wipe-disk":       {Effect: "wiped", Traits: []Trait{WipesDisk, StopsNodes}},
		"isolate":         {Effect: "isolated", Traits: []Trait{StopsNodes}},
		"split":           {Effect: "split from other nodes", Traits: []Trait{StopsNodes}},
		"packet-loss":     {Effect: "losing packets"},
		"throttle":        {Effect: "throttled"},
		"drop-ack":        {Traits: []Trait{DropsAcks}},
		"add-partitions":  {Traits: []Trait{AddsPartitions}},
		"crash-consumer":  {Traits: []Trait{CrashesClients, StopsConsumers}},
		"crash-producer":  {Traits: []Trait{CrashesClients}},
		"freeze-consumer": {Traits: []Trait{FreezesConsumer}},
		"sink-outage":     {Traits: []Trait{FailsProcessing, StopsConsumers}},
		"poison":          {Traits: []Trait{FailsProcessing}},
		"mix":             {Traits: []Trait{Mixes}},
	}
}
