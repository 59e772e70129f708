package spec

import (
	"cmp"
	"fmt"
	"math"
	"reflect"
	"regexp"
	"slices"
	"unicode/utf8"
)

// Limits that no field's tag states.
const (
	MaxGroups   = 8
	maxKeyNames = 10_000
	maxKeyBytes = 200
	maxWeight   = 1_000_000
)

// The buffers that no key sets.
const (
	// BufferedRecords and BufferedBytes bound a producer's sends that have not ended.
	BufferedRecords = 50_000
	BufferedBytes   = 32 << 20
	// HarnessFetchBytes bounds a fetch of the harness's own readers.
	HarnessFetchBytes = 8 << 20
)

// Defaults of properties that some client lacks. They are in no tag, since a scenario's loader would
// fill them in, and a property that was asked for could then not be told from one that was not.
const (
	usualInFlight        = 5
	usualRequestTimeout  = 3000
	usualDeliveryTimeout = 120_000
	usualPollInterval    = 10_000
	usualFetchBytes      = 50 << 20
)

// Resolve returns the sections as their clients will run them, and the first contradiction in them
// as "PATH: what is wrong and what to do". Its arguments are not changed. After an error the
// results are still safe to describe, but not to run. Nil groups stand for one with the defaults.
func Resolve(p Producers, groups []Group) (Producers, []Group, error) {
	p, groups, err := withDefaults(p, groups)
	p.fitToClient()
	for i := range groups {
		groups[i].fitToClient()
	}
	return p, groups, err
}

func withDefaults(p Producers, groups []Group) (Producers, []Group, error) {
	groups = slices.Clone(groups)
	if groups == nil {
		groups = []Group{{}}
	}
	err := applyTags(reflect.ValueOf(&p).Elem(), "producers")
	err = cmp.Or(err, p.resolveKeys(), p.resolveConfig())
	if p.Defaults == Library {
		err = cmp.Or(err, p.checkDefaults())
	}
	if len(groups) > MaxGroups {
		return p, nil, fmt.Errorf("consumers: there are %d groups, and the limit is %d", len(groups), MaxGroups)
	}
	for i := range groups {
		path := fmt.Sprintf("consumers.%d", i)
		g := &groups[i]
		g.Name = cmp.Or(g.Name, fmt.Sprintf("group%d", i+1))
		err = cmp.Or(err, applyTags(reflect.ValueOf(g).Elem(), path),
			g.resolveCommit(path), g.resolveProtocol(path), g.checkParts(path), g.checkNames(path, groups[:i]))
		if g.Defaults == Library {
			err = cmp.Or(err, g.checkDefaults(path))
		}
		if g.Sink == Status {
			p.Payload = cmp.Or(p.Payload, Statuses)
		}
	}
	p.Payload = cmp.Or(p.Payload, Amounts)
	if p.Handover != nil {
		p.Handover.Partitioner = cmp.Or(p.Handover.Partitioner, p.Partitioner)
	}
	return p, groups, err
}

// rule is one contradiction: if broken, the key at fault and what to say.
type rule struct {
	broken    bool
	key, text string
}

func firstBroken(path string, rules ...rule) error {
	for _, r := range rules {
		if r.broken {
			return fmt.Errorf("%s.%s: %s", path, r.key, r.text)
		}
	}
	return nil
}

func (p *Producers) resolveKeys() error {
	listed, weights := len(p.KeyNames), len(p.KeyWeights)
	p.Keys = cmp.Or(p.Keys, listed, 64)
	err := firstBroken("producers",
		rule{listed > maxKeyNames, "key-names", fmt.Sprintf("%d keys are listed, and the limit is %d: use keys for more", listed, maxKeyNames)},
		rule{listed > 0 && p.Keys != listed, "keys", fmt.Sprintf("it is %d, but key-names lists %d: leave keys out", p.Keys, listed)},
		rule{weights > 0 && weights != listed, "key-weights", fmt.Sprintf("there are %d weights for %d key-names: give one for each", weights, listed)},
		rule{weights > 0 && p.Distribution != "uniform", "key-weights", "weights and distribution both set the keys' shares: leave one out"},
		rule{p.Ownership == "exclusive" && p.Keys < p.Count, "ownership", fmt.Sprintf("%d producers cannot each own one of %d keys: add keys or lower count", p.Count, p.Keys)},
	)
	seen := map[string]bool{}
	for i := 0; i < listed && err == nil; i++ {
		name, key := p.KeyNames[i], fmt.Sprintf("key-names.%d", i)
		weight := fmt.Sprintf("key-weights.%d", i)
		err = firstBroken("producers",
			rule{name == "", key, "a key's name is empty: name it, or write record-key: none for records without a key"},
			rule{len(name) > maxKeyBytes || !utf8.ValidString(name), key, fmt.Sprintf("a key's name must be UTF-8 of at most %d bytes", maxKeyBytes)},
			rule{seen[name], key, fmt.Sprintf("%q is listed twice: use key-weights to give it more records", name)},
			rule{weights > 0 && p.KeyWeights[i] < 1, weight, fmt.Sprintf("the listed key %q would get no records: give it a weight of 1 or more, or take it off the list", name)},
			rule{weights > 0 && p.KeyWeights[i] > maxWeight, weight, fmt.Sprintf("the limit of a weight is %d", maxWeight)},
		)
		seen[name] = true
	}
	return err
}

// resolveConfig follows Java's ProducerConfig: acks and retries may turn idempotence off unless it
// was asked for, and more than five requests in flight never do.
func (p *Producers) resolveConfig() error {
	c := &p.Config
	c.Retries, c.Linger = cmp.Or(c.Retries, new(math.MaxInt32)), cmp.Or(c.Linger, new(5))
	c.InFlight = cmp.Or(c.InFlight, usualInFlight)
	c.RequestTimeout = cmp.Or(c.RequestTimeout, usualRequestTimeout)
	c.DeliveryTimeout = cmp.Or(c.DeliveryTimeout, usualDeliveryTimeout)
	if c.Idempotence == nil {
		c.Idempotence = new(p.Transactions != nil || c.Acks == AcksAll && *c.Retries > 0 && c.InFlight <= 5)
	}
	on, needs, instead := *c.Idempotence, "idempotence needs", ", or set enable.idempotence to false"
	if p.Transactions != nil {
		needs, instead = "transactions need", ", or leave transactions out"
	}
	return firstBroken("producers.config",
		rule{!on && p.Transactions != nil, "enable.idempotence", "transactions need idempotence: set it to true" + instead},
		rule{on && c.Acks != AcksAll, "acks", fmt.Sprintf("%s acks=all, not %s: set acks to all%s", needs, c.Acks, instead)},
		rule{on && *c.Retries == 0, "retries", needs + " retries above 0: raise it" + instead},
		rule{on && c.InFlight > 5, "max.in.flight.requests.per.connection", needs + " at most 5 requests in flight: lower it" + instead},
		rule{c.DeliveryTimeout < *c.Linger+c.RequestTimeout, "delivery.timeout.ms", fmt.Sprintf("it must cover linger.ms and request.timeout.ms: write at least %d", *c.Linger+c.RequestTimeout)},
	)
}

func (g *Group) resolveCommit(path string) error {
	asked := g.Config.AutoCommit
	if asked != nil && *asked || g.Defaults == Library {
		g.Commit = cmp.Or(g.Commit, Auto)
	}
	g.Commit = cmp.Or(g.Commit, AfterProcessing)
	g.Config.AutoCommit = new(g.Commit == Auto)
	return firstBroken(path, rule{
		asked != nil && *asked != *g.Config.AutoCommit, "config.enable.auto.commit",
		fmt.Sprintf("it contradicts commit: %s: leave one of them out", g.Commit),
	})
}

func (g *Group) resolveProtocol(path string) error {
	c := &g.Config
	c.MaxPollInterval = cmp.Or(c.MaxPollInterval, usualPollInterval)
	c.FetchMaxBytes = cmp.Or(c.FetchMaxBytes, usualFetchBytes)
	c.RequestTimeout = cmp.Or(c.RequestTimeout, usualRequestTimeout)
	manual, modern := g.Membership == Manual, c.Protocol == NewProtocol
	why := "with group.protocol: consumer the broker decides this: leave it out"
	if manual {
		why = "with membership: manual nobody joins a group: leave it out"
	}
	classic := !manual && !modern
	err := firstBroken(path+".config",
		rule{manual && modern, "group.protocol", why},
		rule{!classic && c.Assignor != "", "partition.assignment.strategy", why},
		rule{!classic && c.SessionTimeout != 0, "session.timeout.ms", why},
		rule{!classic && c.Heartbeat != 0, "heartbeat.interval.ms", why},
		rule{!modern && c.RemoteAssignor != "", "group.remote.assignor", "only KIP-848 has one: set group.protocol to consumer, or use partition.assignment.strategy"},
	)
	if modern {
		c.RemoteAssignor = cmp.Or(c.RemoteAssignor, "uniform")
	}
	if !classic {
		return err
	}
	c.Assignor, c.SessionTimeout, c.Heartbeat = cmp.Or(c.Assignor, Range), cmp.Or(c.SessionTimeout, 2000), cmp.Or(c.Heartbeat, 200)
	return cmp.Or(err, firstBroken(path+".config", rule{
		c.Heartbeat >= c.SessionTimeout, "heartbeat.interval.ms",
		fmt.Sprintf("it must be below session.timeout.ms, which is %d: lower it", c.SessionTimeout),
	}))
}

func (g *Group) checkParts(path string) error {
	writes, atomic := g.Output != "", g.Commit == InSink || g.Commit == Transactional
	const noSink = "a group with an output has no sink: "
	return firstBroken(path,
		rule{g.Commit == Transactional && !writes, "commit", "a transactional commit needs an output to commit with: add output, or use in-sink"},
		rule{g.Commit == InSink && writes, "commit", noSink + "use transactional"},
		rule{g.Sink != None && writes, "sink", noSink + "give the sink to a group that reads the output"},
		rule{g.Deduplicate && writes, "deduplicate", noSink + "deduplicate in a group that reads the output"},
		rule{g.OnFailure == RetryTopic && writes, "on-failure", noSink + "nothing would go to a retry topic, so use pause"},
		rule{atomic && g.Processing != Inline, "processing", fmt.Sprintf("commit: %s stores each offset with its effect, which a pool cannot do in order: use inline", g.Commit)},
		rule{g.Commit == Transactional && g.Membership == Manual, "membership", "a transactional commit is fenced by the group: use dynamic or static"},
		rule{g.Commit == Transactional && g.Rewind != nil, "rewind", "a transactional consumer's position belongs to its transactions: leave it out"},
		rule{g.Unfenced && g.Commit != InSink, "unfenced", "only offsets in the sink are fenced there: set commit to in-sink, or leave it out"},
		rule{g.AbortPercent > 0 && g.Commit != Transactional, "abort-percent", "there are no transactions to abort: set commit to transactional, or leave it out"},
	)
}

var label = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9-]{0,31}$`)

func (g *Group) checkNames(path string, earlier []Group) error {
	const badLabel = "%q is not a label: write up to 32 letters, digits and hyphens"
	named := slices.ContainsFunc(earlier, func(e Group) bool { return e.Name == g.Name })
	written := func(topic string) bool {
		return slices.ContainsFunc(earlier, func(e Group) bool { return e.Output == topic })
	}
	return firstBroken(path,
		rule{!label.MatchString(g.Name), "name", fmt.Sprintf(badLabel, g.Name)},
		rule{named, "name", fmt.Sprintf("another group is called %q: rename one", g.Name)},
		rule{g.Output != "" && !label.MatchString(g.Output), "output", fmt.Sprintf(badLabel, g.Output)},
		rule{g.Output != "" && written(g.Output), "output", fmt.Sprintf("another group writes %q: give each an output of its own", g.Output)},
		rule{g.Input != "" && !written(g.Input), "input", fmt.Sprintf("no earlier group has the output %q: list its writer first, or leave input out to read the producers' topic", g.Input)},
	)
}
