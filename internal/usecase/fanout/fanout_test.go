package fanout

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/ordeal-harness/ordeal/internal/usecase/exit"
	"github.com/ordeal-harness/ordeal/scenarios"
)

// worker has its folder from the start, and ends as it is told to.
type worker struct {
	out     map[string]string
	printed string
	code    int
	err     error
	// unreadable is a file whose copy breaks off.
	unreadable string
	// listed is called after each listing.
	listed func()

	mu        sync.Mutex
	files     map[string][]byte
	args, env []string
}

func (*worker) String() string { return "a worker" }
func (*worker) Root() string   { return "/root" }

func (w *worker) Write(files map[string][]byte) error {
	w.files = files
	return nil
}

func (w *worker) List(string) (map[string]string, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	stamps := maps.Clone(w.out)
	if w.listed != nil {
		w.listed()
	}
	return stamps, nil
}

func (w *worker) Copy(path string, to io.Writer) error {
	name := strings.TrimPrefix(path, outDir+"/")
	_, err := io.WriteString(to, w.out[name])
	if name == w.unreadable {
		return io.ErrUnexpectedEOF
	}
	return err
}

func (w *worker) Run(args, env []string, output io.Writer) (int, error) {
	w.args, w.env = args, env
	_, _ = io.WriteString(output, w.printed)
	return w.code, w.err
}

// inTurn gives each shard its workers, until one is done.
func inTurn(shards ...[]*worker) Pool {
	return func(ctx context.Context, work Work) error {
		for shard, workers := range shards {
			for attempt, w := range workers {
				if ctx.Err() != nil || work(shard+1, attempt+1, w) {
					break
				}
			}
		}
		return context.Cause(ctx)
	}
}

func newPlan(t *testing.T, shards int) Plan {
	args := func(int) []string { return []string{"verify"} }
	return Plan{Shards: shards, Dir: t.TempDir(), Note: func(string) {}, Args: args}
}

func withRun(result string) map[string]string {
	return map[string]string{"suite.json": "one run", "keyed/result.json": result}
}

func read(dir string, path ...string) string {
	text, _ := os.ReadFile(filepath.Join(append([]string{dir}, path...)...))
	return string(text)
}

func TestALaterAttemptLeavesWhatALostOneHadFound(t *testing.T) {
	p := newPlan(t, 1)
	lost := &worker{out: withRun("violation"), err: errors.New("evicted")}
	attempts, err := p.Run(t.Context(), inTurn([]*worker{lost, {out: withRun("pass")}}))
	want := []Attempt{{1, "shard-1-of-1-attempt-1", false}, {1, "shard-1-of-1-attempt-2", true}}
	if err != nil || !slices.Equal(attempts, want) {
		t.Fatalf("%v, %v", attempts, err)
	}
	for i, want := range []string{"violation", "pass"} {
		if got := read(p.Dir, attempts[i].Dir, "keyed/result.json"); got != want {
			t.Errorf("attempt %d has %q", i+1, got)
		}
	}
}

func TestAShardThatIsNotWholeIsAnError(t *testing.T) {
	for want, second := range map[string][]*worker{
		"it never began":          nil,
		"evicted":                 {{err: errors.New("evicted")}},
		"a signal ended Ordeal":   {{code: 137}},
		"fetch its folder":        {{out: withRun("pass"), unreadable: "keyed/result.json"}},
		"its Ordeal crashed":      {{code: 2, printed: "panic: nil map\n"}},
		"the pod cannot be found": {{code: 4, printed: "verifying\nordeal: the pod cannot be found\n"}},
	} {
		_, err := newPlan(t, 2).Run(t.Context(), inTurn([]*worker{{out: withRun("pass")}}, second))
		if err == nil || !strings.Contains(err.Error(), "shard 2 of 2: "+want) || exit.Of(err) != exit.Broken {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestAnErrorBeforeAnyRunHasComeBackStopsAllShards(t *testing.T) {
	refused := &worker{code: exit.BadInput, printed: "ordeal: you lack a right\n"}
	attempts, err := newPlan(t, 2).Run(t.Context(), inTurn([]*worker{refused}, []*worker{{}}))
	if len(attempts) != 1 || exit.Of(err) != exit.BadInput || err.Error() != "shard 1 of 2: you lack a right" {
		t.Errorf("%v, %v", attempts, err)
	}
}

func TestFirstStopsAtAViolation(t *testing.T) {
	for first, want := range map[bool]int{true: 1, false: 2} {
		p := newPlan(t, 2)
		p.First = first
		attempts, err := p.Run(t.Context(), inTurn([]*worker{{code: exit.Violation}}, []*worker{{}}))
		if len(attempts) != want || err != nil {
			t.Errorf("first is %v: %v, %v", first, attempts, err)
		}
	}
}

func TestARecordNeverComesBeforeTheRunsThatItLists(t *testing.T) {
	w := &worker{out: map[string]string{"suite.json": "no run", "keyed/history.ordeal": "half", "../escape": "x"}}
	var arrived []string
	m := newMirror(w, filepath.Join(t.TempDir(), "shard"), func(run string) { arrived = append(arrived, run) })
	state := func() string {
		return fmt.Sprint(read(m.dir, "suite.json"), ", ", read(m.dir, "keyed/history.ordeal"), ", ", arrived)
	}
	if err := m.fetch(false); err != nil || state() != "no run, , []" || read(m.dir, "../escape") != "" {
		t.Errorf("while it runs: %s, %v", state(), err)
	}
	// The run ends between a listing and the copy of the record.
	w.out["suite.json"] = "still no run"
	w.listed = func() {
		w.out = map[string]string{"suite.json": "one run", "keyed/history.ordeal": "whole", "keyed/result.json": "pass"}
	}
	w.unreadable = "keyed/history.ordeal"
	if err := m.fetch(false); err == nil || state() != "no run, , []" {
		t.Errorf("after a copy that broke off: %s, %v", state(), err)
	}
	w.unreadable = ""
	if err := m.fetch(false); err != nil || state() != "one run, whole, [keyed]" {
		t.Errorf("at the end: %s, %v", state(), err)
	}
}

func TestAFileGoesAlongWithOnlyTheVariablesThatItNames(t *testing.T) {
	t.Setenv("NAMED", "yes")
	t.Setenv("UNNAMED", "no")
	const text = "claim: {order: key}\napplication:\n" +
		"  command: [app, '${NAMED}', '${PATH}']\n  env: {DB_PASSWORD: hunter22}\n"
	own, err := scenarios.Parse("ci/payments.yaml", []byte(text), scenarios.Options{})
	if err != nil {
		t.Fatal(err)
	}
	p, w := newPlan(t, 1), &worker{}
	p.Scenarios = Pack([]string{"keyed", "ci/payments.yaml"}, []*scenarios.Scenario{{Section: "order"}, own})
	if _, err := p.Run(t.Context(), inTurn([]*worker{w})); err != nil {
		t.Fatal(err)
	}
	if got := strings.Join(w.args, " "); got != "verify --out /root/out keyed /root/scenarios/2/payments.yaml" {
		t.Error(got)
	}
	if !slices.Equal(w.env, []string{"DB_PASSWORD=hunter22", "NAMED=yes"}) {
		t.Error(w.env)
	}
	sent := string(w.files["scenarios/2/payments.yaml"])
	if !strings.Contains(sent, "app") || strings.Contains(sent, "hunter22") {
		t.Error(sent)
	}
}
