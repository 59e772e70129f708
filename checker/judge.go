package checker

import (
	"fmt"
	"runtime"

	"golang.org/x/sync/errgroup"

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
	// Thorough gives porcupine every window of the history instead of an even sample.
	Thorough bool
}

// check is one line of Result.Checks.
type check struct {
	name string
	// finds are the anomalies that it looks for. A claim that forbids one needs the check.
	finds []anomaly.Kind
	run   func(*inquiry)
}

func allChecks() []check {
	type kinds = []anomaly.Kind
	return []check{
		{"durability", kinds{anomaly.LostWrite, anomaly.Unseen}, (*inquiry).durability},
		{"single-copy", kinds{anomaly.DuplicateWrite}, (*inquiry).singleCopy},
		{"authenticity", kinds{anomaly.Phantom}, (*inquiry).authenticity},
		{"offsets", kinds{anomaly.OffsetConflict}, (*inquiry).offsets},
		{"write-order", kinds{anomaly.WriteReorder}, (*inquiry).writeOrder},
		{"key-placement", kinds{anomaly.KeySplit}, (*inquiry).keyPlacement},
		{"poll-order", kinds{anomaly.PollSkip, anomaly.PollRewind}, (*inquiry).pollOrder},
		{"key-order", kinds{anomaly.KeyReorder}, (*inquiry).keyOrder},
		{"total-order", kinds{anomaly.TotalReorder}, (*inquiry).totalOrder},
		{"delivery", kinds{anomaly.LostDelivery}, (*inquiry).delivery},
		{"single-effect", kinds{anomaly.Redelivery}, (*inquiry).singleEffect},
		{"sink-state", kinds{anomaly.WrongState}, (*inquiry).sinkState},
		{"ownership", kinds{anomaly.DualOwner}, (*inquiry).ownership},
		{"isolation", kinds{anomaly.AbortedRead, anomaly.UncommittedRead}, (*inquiry).isolation},
		{"atomicity", kinds{anomaly.TornTransaction}, (*inquiry).atomicity},
		{"read-cycles", kinds{anomaly.ReadCycle}, (*inquiry).readCycles},
		{"append-order", kinds{anomaly.NotLinearizable}, (*inquiry).appendOrder},
		{"porcupine", nil, (*inquiry).linearizability},
		{"progress", kinds{anomaly.Stall}, (*inquiry).progress},
	}
}

// Judge reads r to its end and judges it. It does not close r. An error means that the claim or
// the history is not fit to be judged.
func Judge(r *history.Reader, opts Options) (*Result, error) { return judge(r, opts, allChecks()) }

func judge(r *history.Reader, opts Options, checks []check) (*Result, error) {
	claim, err := overlay(r.Header().Claim, opts)
	if err != nil {
		return nil, err
	}
	for _, g := range r.Header().Groups {
		if g.Sink != "" && g.Sink != ledgerSink && g.Sink != statusSink {
			return nil, fmt.Errorf("the sink of the group %s is %q; write %s or %s, or leave it out", g.Name, g.Sink, ledgerSink, statusSink)
		}
	}
	f, err := facts.Read(r)
	if err != nil {
		return nil, err
	}
	h := f.Header
	result := &Result{Version: resultVersion, Scenario: h.Scenario, Seed: h.Seed, Cluster: h.Cluster, Claim: claim, Settings: h.Settings, Rerun: h.Rerun,
		Scopes: h.Scopes, Groups: h.Groups, HistoryVersion: h.Version, Problems: listProblems(f)}
	shared := newTrial(f, policy(claim), opts.Thorough)
	inquiries := make([]*inquiry, len(checks))
	var work errgroup.Group
	work.SetLimit(runtime.GOMAXPROCS(0))
	work.Go(func() error {
		result.Counts, result.Timeline, result.Performance = measure(f)
		return nil
	})
	work.Go(func() error {
		result.Faults = tallyFaults(f)
		result.Incidents = findIncidents(shared, result.Faults)
		return nil
	})
	for i, c := range checks {
		inquiries[i] = &inquiry{trial: shared, check: c}
		work.Go(func() error {
			c.run(inquiries[i])
			return nil
		})
	}
	_ = work.Wait() // none fails
	result.SendErrors = commonestErrors(f)
	shared.report(result, inquiries)
	result.Risks = shared.risks(result, inquiries)
	shared.conclude(result, inquiries)
	return result, nil
}
