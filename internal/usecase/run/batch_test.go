package run

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ordeal-harness/ordeal/clusters"
	"github.com/ordeal-harness/ordeal/internal/util/wait"
	"github.com/ordeal-harness/ordeal/scenarios"
)

// The keys of scenarios that make each kind of demand.
const (
	light     = "faults: [{kind: move-leader}]"
	kills     = "faults: [{kind: kill}]"
	unlimited = "producers: {rate: unlimited}"
	settings  = "cluster: {config: {num.io.threads: 2}}"
)

func jobOf(t *testing.T, kind, keys string) *Job {
	t.Helper()
	file := filepath.Join(t.TempDir(), "test.yaml")
	if err := os.WriteFile(file, []byte("claim: {order: key}\nduration: 3s\n"+keys), 0o666); err != nil {
		t.Fatal(err)
	}
	s, err := scenarios.Load(file, scenarios.Options{})
	if err != nil {
		t.Fatal(err)
	}
	job, err := NewJob(s, scenarios.Options{}, clusters.Host{Kind: kind}, 1)
	if err != nil {
		t.Fatal(err)
	}
	return job
}

func TestWhatARunMustHaveToItself(t *testing.T) {
	for keys, want := range map[string]isolation{
		"":    ownTopics,
		light: ownTopics,
		"faults: [{kind: drop-ack}, {kind: sink-outage}, {kind: delay}]": ownTopics,
		"faults: [{kind: mix, kinds: [cut-clients, move-leader]}]":       ownTopics,
		"faults: [{kind: mix, kinds: [cut-clients, pause]}]":             ownCluster,
		"faults: [{kind: delay, between: nodes}]":                        ownCluster,
		kills:                                 ownCluster,
		"producers: {rate: 20000}":            ownCluster,
		"producers: {record-size: 2000}":      ownCluster,
		"producers: {client: sarama}":         ownCluster,
		"topic: {partitions: 200}":            ownCluster,
		unlimited:                             ownMachine,
		"producers: {record-size: 100000}":    ownMachine,
		"application: {command: [./service]}": ownMachine,
		"producers: {client: 'exec:/bin/sh'}": ownMachine,
		"faults: [{kind: command, run: ['true'], repair: ['true']}]": ownMachine,
	} {
		if got := jobOf(t, clusters.Docker, keys).demand().isolation; got != want {
			t.Errorf("%q: got %d, want %d", keys, got, want)
		}
	}
	leftOut := jobOf(t, clusters.Embedded, "faults: [{kind: pause, optional: true}]")
	if leftOut.demand().isolation != ownTopics {
		t.Error("a fault that will not be tried counts")
	}
}

// fakeRuns takes a second of a test's own clock for each run, and notes when and where it was.
type fakeRuns struct {
	began time.Time
	// failures holds, by task, an error that ends its run half way.
	failures map[int]error
	// start is what each run says that it took to start.
	start time.Duration

	// slots and places have, for each task, its slot and the second in which it began.
	slots    []*slot
	places   []string
	outcomes []Outcome
}

func (f *fakeRuns) run(ctx context.Context, t turn, index int) Outcome {
	f.places[index] = string(rune('0' + time.Since(f.began)/time.Second))
	f.slots[index] = t.slot
	t.started(f.start)
	wait.For(ctx, time.Second/2)
	if err := f.failures[index]; err != nil {
		t.leave(false)
		return Outcome{Err: err}
	}
	wait.For(ctx, time.Second/2)
	return Outcome{Err: ctx.Err()}
}

// runAll returns where and when each run began, such as "a0 a0 b1", with "-" for one that did not.
func (f *fakeRuns) runAll(ctx context.Context, t *testing.T, limits Limits, keys ...string) (string, error) {
	var tasks []Task
	for _, k := range keys {
		tasks = append(tasks, Task{Job: jobOf(t, clusters.Docker, k)})
	}
	f.began = time.Now()
	f.places = make([]string, len(tasks))
	f.slots = make([]*slot, len(tasks))
	b := batch{schedule: &schedule{limits: limits}, run: func(ctx context.Context, t turn) Outcome {
		return f.run(ctx, t, slices.IndexFunc(tasks, func(task Task) bool { return task.Job == t.Job }))
	}}
	err := b.runAll(ctx, tasks, func(o Outcome) bool {
		f.outcomes = append(f.outcomes, o)
		return true
	})
	letters := map[*slot]string{nil: "-"}
	for i, s := range f.slots {
		if letters[s] == "" {
			letters[s] = string(rune('a' + len(letters) - 1))
		}
		f.places[i] = letters[s] + f.places[i]
	}
	return strings.Join(f.places, " "), err
}

func TestWhereAndWhenRunsBegin(t *testing.T) {
	twoCores, fourCores := Limits{Runs: 8, Nodes: 4}, Limits{Runs: 16, Nodes: 8}
	const sevenBrokers = "cluster: {brokers: 7, controllers: 3}\n" + kills
	for _, c := range []struct {
		name   string
		limits Limits
		keys   []string
		want   string
	}{
		{"one job keeps the order", Limits{}, []string{light, kills, light}, "a0 a1 a2"},
		{"light runs share, and a kill waits", twoCores, []string{light, kills, light}, "a0 a1 a0"},
		{"nobody joins a kill", twoCores, []string{kills, light, light}, "a0 a1 a1"},
		{"--jobs bounds them", Limits{Runs: 2, Nodes: 4}, []string{light, light, light}, "a0 a0 a1"},
		{"other settings need another cluster", twoCores, []string{light, settings, settings}, "a0 b1 b1"},
		{"more cores take more clusters", fourCores, []string{kills, light, light}, "a0 b0 b0"},
		{"an unlimited rate waits for all", fourCores, []string{light, unlimited, light}, "a0 a1 a0"},
		{"and all wait for it", fourCores, []string{unlimited, light}, "a0 a1"},
		{"a cluster beyond the limit is the only one", fourCores, []string{sevenBrokers, kills}, "a0 b1"},
		{"a cluster takes eight", fourCores, slices.Repeat([]string{light}, 9), "a0 a0 a0 a0 a0 a0 a0 a0 b0"},
	} {
		synctest.Test(t, func(t *testing.T) {
			got, err := new(fakeRuns).runAll(t.Context(), t, c.limits, c.keys...)
			if got != c.want || err != nil {
				t.Errorf("%s: got %q, %v; want %q", c.name, got, err, c.want)
			}
		})
	}
}

func TestAClusterThatIsSlowToStartRunsTakesOneAtATime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := fakeRuns{start: slowStart}
		got, err := f.runAll(t.Context(), t, Limits{Runs: 16, Nodes: 8}, light, light, light)
		if got != "a0 a1 a2" || err != nil {
			t.Errorf("got %q, %v", got, err)
		}
	})
}

func TestNoRunJoinsAClusterOnWhichOneHadAProblem(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := fakeRuns{failures: map[int]error{0: errors.New("the cluster did not recover")}}
		got, err := f.runAll(t.Context(), t, Limits{Runs: 2, Nodes: 4}, light, light, light)
		stopped := slices.ContainsFunc(f.outcomes, func(o Outcome) bool { return o.Stopped })
		if got != "a0 a0 b1" || err != nil || stopped {
			t.Errorf("got %q, %v, %+v", got, err, f.outcomes)
		}
	})
}

func TestAnUnusableDaemonStopsAllAndIsSaidOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		unusable := &clusters.UnusableError{Err: errors.New("the daemon hangs")}
		f := fakeRuns{failures: map[int]error{0: unusable, 1: unusable}}
		got, err := f.runAll(t.Context(), t, Limits{Runs: 8, Nodes: 4}, light, light, light, kills)
		if got != "a0 a0 a0 -" || err == nil || err.Error() != "the daemon hangs" {
			t.Errorf("got %q, %v", got, err)
		}
		if len(f.outcomes) != 3 || slices.ContainsFunc(f.outcomes, func(o Outcome) bool { return !o.Stopped }) {
			t.Errorf("%+v", f.outcomes)
		}
	})
}

func TestAnInterruptEndsEveryRunAndBeginsNoMore(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Second/4)
		defer cancel()
		var f fakeRuns
		got, err := f.runAll(ctx, t, Limits{Runs: 2, Nodes: 4}, light, light, light)
		if got != "a0 a0 -" || err != nil || len(f.outcomes) != 2 || time.Since(f.began) != time.Second/4 {
			t.Errorf("got %q, %v, %+v after %s", got, err, f.outcomes, time.Since(f.began))
		}
	})
}

func TestAnExternalClusterGetsOneJobUnlessAsked(t *testing.T) {
	external := clusters.Host{Kind: clusters.External}
	for jobs, want := range map[int]Limits{0: {Runs: 1}, 2: {Runs: 2}} {
		if got, err := (Request{Jobs: jobs}).Limits(t.Context(), external); got != want || err != nil {
			t.Errorf("--jobs %d gives %+v, %v", jobs, got, err)
		}
	}
}
