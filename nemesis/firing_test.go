package nemesis

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/ordeal-harness/ordeal/clusters"
	"github.com/ordeal-harness/ordeal/history"
	"github.com/ordeal-harness/ordeal/internal/util/wait"
)

// recorded is the history of a nemesis. It ends with PhaseHeal, at the end of the load.
type recorded struct {
	events []history.Event
	text   func(history.Name) string
}

func (r recorded) of(kind history.Type) []history.Event {
	return slices.DeleteFunc(slices.Clone(r.events), func(e history.Event) bool { return e.Type != kind })
}

// onEmbedded runs faults for a duration on the embedded cluster. adjust may change what they run against.
func onEmbedded(t *testing.T, duration time.Duration, adjust func(*Env), faults ...Fault) recorded {
	t.Helper()
	ctx := t.Context()
	setup := defaultSetup
	setup.Duration = duration
	c, err := clusters.Start(ctx, embedded, setup.Cluster, clusters.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer c.Close()
	plan, err := NewPlan(faults, setup, embedded, 1)
	err = errors.Join(err, Validate(faults, setup), c.CreateTopics(ctx, []string{"t"}, setup.Topic))
	if err != nil {
		t.Fatal(err)
	}
	var file bytes.Buffer
	w, _ := history.NewWriter(&file, history.Header{})
	env := Env{Cluster: c, Topics: []string{"t"}, Setup: setup, Workload: noWorkload{}, History: w}
	env.Note = func(s string) { t.Log(s) }
	if adjust != nil {
		adjust(&env)
	}
	n := Start(ctx, plan, env)
	n.Run(ctx)
	w.Record(history.Event{Type: history.Phase, Text: w.Name(history.PhaseHeal)})
	if err := errors.Join(n.Finish(ctx), w.Close()); err != nil {
		t.Fatal(err)
	}
	reader, _ := history.NewReader(&file)
	r := recorded{text: reader.Text}
	for more, err := reader.Next(); err == nil; more, err = reader.Next() {
		r.events = append(r.events, more...)
	}
	return r
}

func TestAFaultThatAwaitsASendLastsUntilTheWorkloadHasSentAgain(t *testing.T) {
	for _, fault := range []Fault{{Kind: "move-leader"}, {Kind: "add-partitions", Action: addPartitions{To: 4}}} {
		r := onEmbedded(t, 100*time.Millisecond, func(env *Env) {
			// A slow producer, which sends only when it has been asked a few times.
			var asked atomic.Int64
			env.Progress = func() (sent, _, _ int64) {
				if asked.Add(1) < 5 {
					return 0, 0, 0
				}
				env.History.Record(history.Event{Type: history.Send, ID: 1})
				return 1, 0, 0
			}
		}, fault)
		var order []history.Type
		for _, e := range r.events {
			if e.Type == history.FaultStart || e.Type == history.Send || e.Type == history.FaultEnd {
				order = append(order, e.Type)
			}
		}
		if !slices.Equal(order, []history.Type{history.FaultStart, history.Send, history.FaultEnd}) {
			t.Errorf("%s: the send is not inside the firing: %v", fault.Kind, order)
		}
	}
}

// drainer is a workload that takes a while to drain, and may fail to.
type drainer struct {
	noWorkload
	takes time.Duration
	err   error
}

func (d drainer) Grow(ctx context.Context, add func() error) (bool, string, error) {
	wait.For(ctx, d.takes)
	if d.err != nil {
		return false, "", d.err
	}
	return true, "", add()
}

func TestTheLoadThatWasPlannedToFollowASlowChangeFollowsIt(t *testing.T) {
	const duration = 600 * time.Millisecond
	r := onEmbedded(t, duration, func(env *Env) { env.Workload = drainer{takes: duration} },
		Fault{Kind: "add-partitions", Action: addPartitions{To: 4}, At: new(time.Duration)})
	// No machine is too slow for this: the change and the load after it each take at least the duration.
	if end := r.of(history.Phase)[0].Time; end < 2*duration {
		t.Errorf("the load ended at %s", end)
	}
}

func TestTheLoadWaitsForAFaultsFirstMoment(t *testing.T) {
	r := onEmbedded(t, 100*time.Millisecond, nil,
		Fault{Kind: "kill", For: 500 * time.Millisecond}, Fault{Kind: "move-leader", When: "repair"})
	if starts := r.of(history.FaultStart); len(starts) != 2 {
		t.Errorf("%d faults fired", len(starts))
	}
}

func TestAFaultThatCouldNotBeMadeIsAProblemAndNoFailedRepair(t *testing.T) {
	stuck := func(env *Env) { env.Workload = drainer{err: errors.New("nothing moved")} }
	r := onEmbedded(t, 100*time.Millisecond, stuck, newFault(addPartitions{To: 4}))
	proof := r.of(history.FaultProof)[0]
	end := r.of(history.FaultEnd)[0]
	problems := r.of(history.Problem)
	if proof.Outcome != history.Fail || end.Outcome != history.OK ||
		len(problems) != 1 || !strings.Contains(r.text(problems[0].Text), "nothing moved") {
		t.Errorf("proof %+v, end %+v, problems %+v", proof, end, problems)
	}
}

func TestAFailedRepairKeepsTheProofAndEndsTheFaults(t *testing.T) {
	r := onEmbedded(t, 600*time.Millisecond, nil, Fault{
		Kind: "command", Every: 100 * time.Millisecond, For: time.Millisecond,
		Action: command{Run: []string{"true"}, Repair: []string{"false"}},
	})
	proofs := r.of(history.FaultProof)
	ends := r.of(history.FaultEnd)
	if len(proofs) != 1 || proofs[0].Outcome != history.OK || strings.Contains(r.text(proofs[0].Text), "false") {
		t.Fatalf("the proofs are %+v", proofs)
	}
	if ends[0].Outcome != history.Fail || !strings.HasPrefix(r.text(ends[0].Text), "false failed") {
		t.Errorf("the end is %+v, %q", ends[0], r.text(ends[0].Text))
	}
}

func TestAFiringRecordsTheBrokersThatItHits(t *testing.T) {
	r := onEmbedded(t, 100*time.Millisecond, nil, Fault{Kind: "kill", Target: "2", For: time.Millisecond})
	targets := r.of(history.FaultTarget)
	if len(targets) != 1 || targets[0].Value != 2 || targets[0].Op != r.of(history.FaultStart)[0].Op {
		t.Errorf("the targets are %+v", targets)
	}
}
