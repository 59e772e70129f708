package nemesis

import (
	"errors"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/ordeal-harness/ordeal/clusters"
	"github.com/ordeal-harness/ordeal/history"
)

// Plan is a scenario's faults with all that a seed decides. Its JSON form has times in nanoseconds.
type Plan struct {
	// Partition, counted round those that have records, is the one that the first firing of every fault
	// means unless it names one. So two faults that are aimed at the leader hit the same broker.
	Partition int       `json:"partition"`
	Faults    []Planned `json:"faults"`
}

// Planned is one fault of a Plan.
type Planned struct {
	Fault
	// LeftOut says why an optional fault will not be tried.
	LeftOut string `json:"left_out,omitempty"`
	// Times are when it falls due, from the start of the load.
	Times []time.Duration `json:"times,omitempty"`
	// Draw seeds the choices of its firings.
	Draw uint64 `json:"draw,string"`
	// Mix holds the faults that a mix fires, in turn.
	Mix []Fault `json:"mix,omitempty"`
}

// NewPlan schedules valid faults for a host. The error says which fault the host cannot do.
func NewPlan(faults []Fault, s Setup, h clusters.Host, seed int64) (Plan, error) {
	plan := Plan{Partition: rand.New(rand.NewPCG(uint64(seed), 0)).IntN(s.Topic.Partitions), Faults: []Planned{}}
	for i, f := range faults {
		rng := rand.New(rand.NewPCG(uint64(seed), uint64(i)+1))
		p := Planned{Fault: f.withDefaults(), Draw: rng.Uint64()}
		if p.LeftOut = p.cannot(h, s); f.Kind == mix {
			p.Mix, p.LeftOut = p.deal(h, s, rng)
		}
		switch {
		case p.LeftOut == "":
			p.Times = p.schedule(s.Duration, rng)
		case !f.Optional:
			return Plan{}, errors.New(p.LeftOut)
		}
		plan.Faults = append(plan.Faults, p)
	}
	return plan, nil
}

// schedule spreads a repeating fault's times, so that two such faults meet in ever new ways.
func (f Fault) schedule(duration time.Duration, rng *rand.Rand) []time.Duration {
	about := func(d time.Duration, spread float64) time.Duration {
		return time.Duration(float64(d) * (1 + spread*(2*rng.Float64()-1))).Round(time.Millisecond)
	}
	at := f.usualStart(duration)
	if f.Every == 0 {
		return []time.Duration{at}
	}
	if f.At == nil {
		at = about(at, 0.5)
	}
	var times []time.Duration
	for ; at < duration; at += about(f.Every, 0.2) {
		times = append(times, at)
	}
	return times
}

// Needs returns what a cluster must be started with for this plan.
func (p Plan) Needs() clusters.Options {
	var o clusters.Options
	for _, planned := range p.Faults {
		if planned.LeftOut != "" {
			continue
		}
		o.Shaping = o.Shaping || planned.shapesLinks() || slices.ContainsFunc(planned.Mix, Fault.shapesLinks)
		if version, err := clusters.Version(planned.Kafka); err == nil && !slices.Contains(o.Upgrades, version) {
			o.Upgrades = append(o.Upgrades, version)
		}
	}
	return o
}

// Describe returns the faults for a history's header.
func (p Plan) Describe() []history.Fault {
	var faults []history.Fault
	for _, f := range p.Faults {
		faults = append(faults, history.Fault{Kind: f.Kind, Target: f.role(), LeftOut: f.LeftOut})
	}
	return faults
}
