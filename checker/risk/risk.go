package risk

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/ordeal-harness/ordeal/checker/internal/anomaly"
	"github.com/ordeal-harness/ordeal/drivers"
	"github.com/ordeal-harness/ordeal/history"
)

// Risk is an anomaly that some settings leave open.
type Risk struct {
	Anomaly string `json:"anomaly"`
	// Settings are those that cause it, each as NAME=VALUE.
	Settings []string `json:"settings"`
	// Fault is the kind of fault that would show the anomaly.
	Fault string `json:"fault"`
	// Why says in one sentence how the settings let it happen.
	Why string `json:"why"`
}

// Find returns what a header's settings and planned faults leave open, whatever its claim. An
// anomaly comes once for each of its causes, and brings along those that it leads to.
func Find(h history.Header) []Risk {
	f := newFinder(h)
	f.eachProducer(f.acknowledgements)
	f.brokers()
	f.zones()
	f.eachProducer(f.retries)
	f.eachProducer(f.placement)
	f.hashes()
	f.removal()
	for _, g := range f.groups {
		known := len(f.found)
		f.commits(g)
		f.processing(g)
		f.isolation(g)
		f.lag(g)
		f.sharing(g)
		for i := known; i < len(f.found) && len(f.groups) > 1 && g["name"] != ""; i++ {
			f.found[i].Why = "in the group " + g["name"] + ", " + f.found[i].Why
		}
	}
	for _, name := range h.ScopesOf(history.RoleApplication) {
		f.sharing(merge(h, name))
	}
	return f.found
}

// brokers finds the risks of the brokers' settings: as they start, and after each fault that changes them.
func (f *finder) brokers() {
	f.durability()
	f.shutdown()
	for _, fault := range f.header.Faults {
		if len(fault.Config) == 0 || fault.LeftOut != "" {
			continue
		}
		changed := newFinder(f.header)
		maps.Copy(changed.broker, fault.Config)
		changed.durability()
		changed.shutdown()
		for _, r := range changed.found {
			if !slices.ContainsFunc(f.found, func(known Risk) bool { return known.Why == r.Why }) {
				f.found = append(f.found, r)
			}
		}
	}
}

// Split returns the risks of a key that was seen in several partitions, as the sentence seen says.
func Split(h history.Header, seen string) []Risk {
	settings := []string{}
	if program := h.Setting(history.RoleApplication, "program"); program != "" {
		settings = append(settings, "program="+program)
	} else if partitioner := h.Setting(history.RoleProducer, "partitioner"); partitioner != "" {
		settings = append(settings, "partitioner="+partitioner)
	}
	f := &finder{header: h}
	f.open(anomaly.KeyReorder, "crash-consumer", seen+", and Kafka keeps no order across partitions", settings...)
	return f.found
}

// Acks returns the weakest of the producers' effective acks: "0", "1" or "all".
func Acks(h history.Header) string {
	weakest := "all"
	for _, p := range newFinder(h).producers {
		weakest = min(weakest, p.acks())
	}
	return weakest
}

// Partitioner returns the one that a producer starts with, or "" if that is its library's and unknown.
func Partitioner(h history.Header, client string) string {
	if entry := h.ProducerEntry(client); entry != "" {
		return merge(h, entry).partitioner()
	}
	return merge(h, h.ScopesOf(history.RoleProducer)...).partitioner()
}

// scope holds the settings of one role.
type scope map[string]string

// word returns a setting in lower case, or else usual.
func (s scope) word(name, usual string) string {
	return cmp.Or(strings.ToLower(strings.TrimSpace(s[name])), usual)
}

// number returns a setting, or else usual.
func (s scope) number(name string, usual int) int {
	if n, err := strconv.Atoi(s.word(name, "")); err == nil {
		return n
	}
	return usual
}

// defaults are Kafka's, unless the client keeps its library's.
func (s scope) defaults() drivers.Defaults { return defaultsOf(s) }

type finder struct {
	header        history.Header
	topic, broker scope
	// producers has one scope if all producers have the same settings, and else one for each entry.
	producers, groups []scope
	found             []Risk
}

func newFinder(h history.Header) *finder {
	f := &finder{
		header: h,
		topic:  merge(h, h.ScopesOf(history.RoleTopic)...),
		broker: merge(h, h.ScopesOf(history.RoleBroker)...),
	}
	for _, name := range h.ProducerEntries() {
		f.producers = append(f.producers, merge(h, name))
	}
	if f.producers == nil {
		f.producers = []scope{merge(h, h.ScopesOf(history.RoleProducer)...)}
	}
	for _, name := range h.ScopesOf(history.RoleConsumer) {
		f.groups = append(f.groups, merge(h, name))
	}
	return f
}

// eachProducer applies a rule to each entry of the producers. A risk that only some have says which it is of.
func (f *finder) eachProducer(rule func(scope)) {
	earlier := f.found
	ofEach := make([][]Risk, len(f.producers))
	for i, p := range f.producers {
		f.found = nil
		rule(p)
		ofEach[i] = f.found
	}
	f.found = earlier
	for i, risks := range ofEach {
		for _, r := range risks {
			same := func(other Risk) bool { return other.Anomaly == r.Anomaly && other.Why == r.Why }
			if slices.ContainsFunc(ofEach, func(others []Risk) bool { return !slices.ContainsFunc(others, same) }) {
				r.Why = fmt.Sprintf("in entry %d of the producers, %s", i+1, r.Why)
			}
			f.found = append(f.found, r)
		}
	}
}

// merge returns the settings of some scopes, with their names in lower case. A later scope wins.
func merge(h history.Header, scopes ...string) scope {
	merged := scope{}
	for _, name := range scopes {
		for _, setting := range slices.Sorted(maps.Keys(h.Settings[name])) {
			merged[strings.ToLower(setting)] = h.Settings[name][setting]
		}
	}
	return merged
}

// open adds a risk, and those that follow from it.
func (f *finder) open(kind anomaly.Kind, fault, why string, settings ...string) {
	for _, kind := range append([]anomaly.Kind{kind}, f.effects(kind)...) {
		f.found = append(f.found, Risk{kind.String(), settings, fault, why})
	}
}

// effects returns the anomalies that one leads to.
func (f *finder) effects(kind anomaly.Kind) (effects []anomaly.Kind) {
	some := func(name string, values ...string) bool {
		return slices.ContainsFunc(f.groups, func(g scope) bool { return slices.Contains(values, g.word(name, "")) })
	}
	for _, step := range []struct {
		cause, effect anomaly.Kind
		applies       bool
	}{
		{anomaly.WriteReorder, anomaly.KeyReorder, len(f.groups)+len(f.header.Groups) > 0},
		{anomaly.KeyReorder, anomaly.TotalReorder, true},
		{anomaly.KeyReorder, anomaly.WrongState, some("sink", "status")},
		{anomaly.DuplicateWrite, anomaly.Redelivery, some("deduplicate", "", "false")},
		{anomaly.Redelivery, anomaly.WrongState, some("sink", "ledger")},
		{anomaly.LostDelivery, anomaly.WrongState, some("sink", "ledger", "status")},
		{anomaly.AbortedRead, anomaly.UncommittedRead, true},
	} {
		if step.applies && (step.cause == kind || slices.Contains(effects, step.cause)) {
			effects = append(effects, step.effect)
		}
	}
	return effects
}

// plans says whether a fault with a trait will be tried, on this target if one is given.
func (f *finder) plans(trait history.Trait, target string) bool {
	return slices.ContainsFunc(f.header.Faults, func(fault history.Fault) bool {
		aimed := target == "" || fault.Target == target
		return aimed && fault.LeftOut == "" && f.header.FaultKinds[fault.Kind].Has(trait)
	})
}
