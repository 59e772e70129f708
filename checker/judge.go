package checker

import (
	"fmt"
	"runtime"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/ordeal-harness/ordeal/checker/causes"
	"github.com/ordeal-harness/ordeal/checker/internal/anomaly"
	"github.com/ordeal-harness/ordeal/checker/internal/facts"
	"github.com/ordeal-harness/ordeal/history"
)

// resultVersion is the version of result.json.
const resultVersion = 1

// Options are laid over the claim in a history's header. The zero value keeps that claim.
type Options struct {
	// Delivery and Order replace the history's own, unless they are empty.
	Delivery, Order string
	// Allow and Forbid name anomaly kinds. They add to the history's own lists, and overrule them.
	Allow, Forbid []string
	// MaxUnavailable and MaxLatency replace the history's own bounds, unless they are 0.
	MaxUnavailable, MaxLatency time.Duration
	// Thorough gives porcupine every window of the history instead of an even sample.
	Thorough bool
}

// checkSpec is one line of Result.Checks.
type checkSpec struct {
	name string
	// finds are the anomalies that it looks for. A claim that forbids one needs the check.
	finds []anomaly.Kind
	run   func(*check)
}

func allChecks() []checkSpec {
	type kinds = []anomaly.Kind
	return []checkSpec{
		{"durability", kinds{anomaly.LostWrite, anomaly.Unseen}, (*check).durability},
		{"removal", kinds{anomaly.DeletedKeyReturns}, (*check).removal},
		{"single-copy", kinds{anomaly.DuplicateWrite}, (*check).singleCopy},
		{"authenticity", kinds{anomaly.Phantom}, (*check).authenticity},
		{"offsets", kinds{anomaly.OffsetConflict}, (*check).offsets},
		{"write-order", kinds{anomaly.WriteReorder}, (*check).writeOrder},
		{"key-placement", kinds{anomaly.KeySplit}, (*check).keyPlacement},
		{"poll-order", kinds{anomaly.PollSkip, anomaly.PollRewind}, (*check).pollOrder},
		{"key-order", kinds{anomaly.KeyReorder}, (*check).keyOrder},
		{"total-order", kinds{anomaly.TotalReorder}, (*check).totalOrder},
		{"delivery", kinds{anomaly.LostDelivery}, (*check).delivery},
		{"single-effect", kinds{anomaly.Redelivery}, (*check).singleEffect},
		{"acceptance", kinds{anomaly.AcceptedRedelivery}, (*check).acceptance},
		{"right-effect", kinds{anomaly.WrongEffect}, (*check).rightEffects},
		{"sink-state", kinds{anomaly.WrongState}, (*check).sinkState},
		{"ownership", kinds{anomaly.DualOwner}, (*check).ownership},
		{"isolation", kinds{anomaly.AbortedRead, anomaly.UncommittedRead}, (*check).isolation},
		{"atomicity", kinds{anomaly.TornTransaction}, (*check).atomicity},
		{"read-cycles", kinds{anomaly.ReadCycle}, (*check).readCycles},
		{"append-order", kinds{anomaly.NotLinearizable}, (*check).appendOrder},
		{"porcupine", nil, (*check).linearizability},
		{"clients", kinds{anomaly.ClientDied, anomaly.FailedSend}, (*check).clients},
		{"progress", kinds{anomaly.Stall}, (*check).progress},
		{"availability", kinds{anomaly.Unavailable, anomaly.TooSlow}, (*check).availability},
	}
}

// Judge reads r to its end and judges it. It does not close r. An error means that the claim or
// the history is not fit to be judged.
func Judge(r *history.Reader, opts Options) (*Result, error) { return judge(r, opts, allChecks()) }

func judge(r *history.Reader, opts Options, checks []checkSpec) (*Result, error) {
	claim, err := overlay(r.Header().Claim, opts)
	if err != nil {
		return nil, err
	}
	for _, g := range r.Header().Groups {
		if g.Sink != "" && g.Sink != ledgerSink && g.Sink != statusSink {
			return nil, fmt.Errorf("the sink of the group %s is %q; write %s or %s, or leave it out",
				g.Name, g.Sink, ledgerSink, statusSink)
		}
		if states := []string{"", history.StateSum, history.StateCount, history.StateLast}; g.Effect != nil &&
			!slices.Contains(states, g.Effect.State) {
			return nil, fmt.Errorf("the state of the group %s is %q; write one of %q", g.Name, g.Effect.State, states)
		}
	}
	f, err := facts.Read(r)
	if err != nil {
		return nil, err
	}
	h := f.Header
	result := &Result{
		Version: resultVersion, Scenario: h.Scenario, Seed: h.Seed, Cluster: h.Cluster, Claim: claim,
		Started: h.Started, Format: h.Origin, Settings: h.Settings, Rerun: h.Rerun,
		Scopes: h.Scopes, Groups: h.Groups, HistoryVersion: h.Version, Problems: listProblems(f),
	}
	shared := newAnalysis(f, newPolicy(claim, h.Groups), opts.Thorough)
	checked := make([]*check, len(checks))
	var work errgroup.Group
	work.SetLimit(runtime.GOMAXPROCS(0))
	work.Go(func() error {
		result.Counts, result.Timeline, result.Performance = measure(f)
		return nil
	})
	work.Go(func() error {
		result.Effects = shared.tallyEffects()
		result.Faults = slices.Clone(shared.faults())
		result.Availability = shared.measureAvailability(result.Faults)
		result.Racks, result.FollowerReads = shared.Header.Racks, shared.followerReads()
		result.Incidents = findIncidents(shared, result.Faults)
		return nil
	})
	for i, c := range checks {
		checked[i] = &check{analysis: shared, checkSpec: c}
		work.Go(func() error {
			c.run(checked[i])
			return nil
		})
	}
	_ = work.Wait() // none fails
	result.SendErrors = mostCommonErrors(f)
	shared.report(result, checked)
	wire := causes.Read(f)
	explain(result, wire)
	result.Risks = shared.risks(result, checked, wire.Risks())
	shared.conclude(result, checked)
	return result, nil
}
