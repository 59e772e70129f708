package spec

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/creasty/defaults"

	"github.com/ordeal-harness/ordeal/internal/util/keyerr"
)

// Limits that no field's tag states.
const (
	maxGroups   = 8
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

// Defaults of properties that some client lacks. They are in no tag, since a scenario's loader would fill them in,
// and a property that was asked for could then not be told from one that was not.
const (
	defaultInFlight        = 5
	defaultRequestTimeout  = 3000
	defaultDeliveryTimeout = 120_000
	defaultPollInterval    = 10_000
	defaultFetchBytes      = 50 << 20
)

// Resolve returns the sections as their clients will run them, and the first contradiction in them as a
// *keyerr.Error. Its arguments are not changed. After an error the results are still safe to describe, but not to
// run. Nil groups stand for one with the defaults.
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
	err := p.resolve()
	if len(groups) > maxGroups {
		return p, nil, keyerr.Errorf("consumers", "there are %d groups, and the limit is %d", len(groups), maxGroups)
	}
	for i := range groups {
		g := &groups[i]
		g.Name = cmp.Or(g.Name, fmt.Sprintf("group%d", i+1))
		err = cmp.Or(err, g.resolve(fmt.Sprintf("consumers.%d", i), groups[:i]))
		err = cmp.Or(err, firstBroken("producers", rule{p.DeletePercent > 0 && g.Sink == Ledger, "delete-percent",
			"a tombstone has no amount for the ledger of " + g.Name + ": use sink: status"}))
		if g.Sink == Status {
			p.Payload = cmp.Or(p.Payload, Statuses)
		}
	}
	p.Payload = cmp.Or(p.Payload, Amounts)
	return p, groups, err
}

func (p *Producers) resolve() error {
	p.Handover = clone(p.Handover)
	p.Transactions = clone(p.Transactions)
	p.Distribution = cmp.Or(p.Distribution, "uniform")
	p.RecordSize = cmp.Or(p.RecordSize, 100)
	p.OnAddPartitions = cmp.Or(p.OnAddPartitions, "continue")
	err := cmp.Or(defaults.Set(p), p.resolveKeys(), p.resolveConfig())
	if p.Defaults == Library {
		err = cmp.Or(err, p.checkDefaults())
	}
	if p.Handover != nil {
		p.Handover.Partitioner = cmp.Or(p.Handover.Partitioner, p.Partitioner)
	}
	return err
}

func (g *Group) resolve(path string, earlier []Group) error {
	g.SlowPartition = clone(g.SlowPartition)
	g.Rewind = clone(g.Rewind)
	err := cmp.Or(
		defaults.Set(g),
		g.resolveCommit(path),
		g.checkSharing(path),
		g.resolveProtocol(path),
		g.checkCombination(path),
		g.checkNames(path, earlier),
	)
	if g.Defaults == Library {
		err = cmp.Or(err, g.checkDefaults(path))
	}
	return err
}

// clone copies an optional section, so that filling in its defaults leaves the caller's own as it was.
func clone[T any](section *T) *T {
	if section == nil {
		return nil
	}
	return new(*section)
}

// rule is one possible mistake: whether it was made, the key to blame, and what to say.
type rule struct {
	broken    bool
	key, text string
}

func firstBroken(path string, rules ...rule) error {
	for _, r := range rules {
		if r.broken {
			return keyerr.Errorf(path+"."+r.key, "%s", r.text)
		}
	}
	return nil
}
