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
	// Partition is the one that every fault's first firing refers to unless the fault names one, so two faults
	// that are aimed at the leader hit the same broker. It is an index, modulo their number, into the partitions
	// that have records.
	Partition int       `json:"partition"`
	Faults    []Planned `json:"faults"`
}

// Planned is one fault of a Plan, with its defaults filled in.
type Planned struct {
	Fault
	Schedule
}

// Schedule is what a host and a seed decide about one fault.
type Schedule struct {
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
	// Each fault has a random stream of its own, so that a change to one leaves the others' schedules alone.
	stream := func(n int) *rand.Rand { return rand.New(rand.NewPCG(uint64(seed), uint64(n))) }
	plan := Plan{Partition: stream(0).IntN(s.Topic.Partitions), Faults: []Planned{}}
	for i, f := range faults {
		rng := stream(i + 1)
		p := Planned{Fault: f.withDefaults()}
		p.Draw = rng.Uint64()
		if expand := p.kind().expand; expand != nil {
			p.Mix, p.LeftOut = expand(p.Fault, mixDraw{host: h, setup: s, rng: rng})
		} else {
			p.LeftOut = p.unsupported(h, s)
		}
		switch {
		case p.LeftOut == "":
			p.Times = p.drawTimes(s.Duration, rng)
		case !f.Optional:
			return Plan{}, errors.New(p.LeftOut)
		}
		plan.Faults = append(plan.Faults, p)
	}
	return plan, nil
}

// unsupported says why a fault that has its defaults cannot be done on a host, or returns "".
func (f Fault) unsupported(h clusters.Host, s Setup) string {
	k := f.kind()
	if !h.Has(k.needs...) {
		if h.Shared() {
			return f.Kind + " is not done to an external cluster; a `command` fault can do it in your way"
		}
		return f.Kind + " " + h.Lacks(k.needs...)
	}
	if why := f.unsupportedTarget(h, s); why != "" {
		return why
	}
	if k.unsupported != nil {
		return k.unsupported(h, s)
	}
	return ""
}

// drawTimes adds jitter to a repeating fault's times, so that two such faults overlap differently each time.
func (f Fault) drawTimes(duration time.Duration, rng *rand.Rand) []time.Duration {
	jitter := func(d time.Duration, spread float64) time.Duration {
		return time.Duration(float64(d) * (1 + spread*(2*rng.Float64()-1))).Round(time.Millisecond)
	}
	at := f.nominalStart(duration)
	if f.Every == 0 {
		return []time.Duration{at}
	}
	if f.At == nil {
		at = jitter(at, 0.5)
	}
	var times []time.Duration
	for ; at < duration; at += jitter(f.Every, 0.2) {
		times = append(times, at)
	}
	return times
}

// nominalStart is when the fault first fires, without jitter.
func (f Fault) nominalStart(duration time.Duration) time.Duration {
	switch {
	case f.At != nil:
		return *f.At
	case f.Every > 0:
		return min(f.Every, duration) / 2
	}
	return duration / 3
}

// timesDue is how often the fault falls due, without jitter.
func (f Fault) timesDue(duration time.Duration) int64 {
	if f.Every <= 0 {
		return 1
	}
	return int64((duration-f.nominalStart(duration)-1)/f.Every) + 1
}

// Needs returns what a cluster must be started with for this plan.
func (p Plan) Needs() clusters.Options {
	var needs clusters.Options
	for _, planned := range p.Faults {
		if planned.LeftOut != "" {
			continue
		}
		for _, f := range planned.withMembers() {
			needs = needs.With(f.kind().cluster)
		}
	}
	return needs
}

// MayRemoveRecords says whether a fault may take records from the start of a log, whatever the topic's settings.
func (p Plan) MayRemoveRecords() bool {
	return slices.ContainsFunc(p.Faults, func(f Planned) bool {
		k := f.kind()
		return f.LeftOut == "" && (len(k.programs) > 0 || k.skew > 0 || slices.Contains(k.evidence, history.TrimsLog))
	})
}

// Describe returns the faults for a history's header.
func (p Plan) Describe() []history.Fault {
	var faults []history.Fault
	for _, f := range p.Faults {
		faults = append(faults, history.Fault{
			Kind: f.Kind, Target: f.describeTarget(), For: f.For, Skew: f.kind().skew, Config: f.kind().config,
			LeftOut: f.LeftOut,
		})
	}
	return faults
}

// Kinds describes, for a history's header, every kind of fault that the plan has or that its mixes fire.
func (p Plan) Kinds() map[string]history.FaultKind {
	kinds := map[string]history.FaultKind{}
	for _, planned := range p.Faults {
		for _, f := range planned.withMembers() {
			k := f.kind()
			kinds[f.Kind] = history.FaultKind{Traits: k.evidence, Effect: k.effect}
		}
	}
	return kinds
}

// withMembers returns the fault and, if it is a mix, those that it fires.
func (p Planned) withMembers() []Fault { return append([]Fault{p.Fault}, p.Mix...) }
