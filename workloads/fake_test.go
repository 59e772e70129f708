package workloads

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ordeal-harness/ordeal/workloads/internal/environment"
)

var in0 = environment.TopicPartition{Topic: "in", Partition: 0}

// fakeRun is the cluster and the one reader of a run, on a clock that jumps whenever all goroutines wait. A test sets
// its functions, each of which is given the time since the start.
type fakeRun struct {
	env   *environment.Environment
	began time.Time

	end, position       func(elapsed time.Duration) int64
	idle, producersIdle func(elapsed time.Duration) bool
	inferred            bool
	// endsErr, if set, is why the ends are not stable.
	endsErr   func(elapsed time.Duration) error
	processed environment.IDSet

	// sentinels holds the times at which they were sent, and calls the steps of the run's end.
	sentinels []time.Duration
	calls     []string
}

const noPosition = -1

func always[T any](value T) func(time.Duration) T { return func(time.Duration) T { return value } }

// changes returns before until a moment, and then after.
func changes[T any](before T, at time.Duration, after T) func(time.Duration) T {
	return func(elapsed time.Duration) T {
		if elapsed < at {
			return before
		}
		return after
	}
}

// withFakeRun gives test a run whose reader is idle at the end of a log of 10 records.
func withFakeRun(t *testing.T, test func(t *testing.T, f *fakeRun)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		test(t, &fakeRun{
			env:           &environment.Environment{Topic: "in", Duration: time.Minute},
			began:         time.Now(),
			end:           always[int64](10),
			position:      always[int64](10),
			idle:          always(true),
			producersIdle: always(true),
			endsErr:       always[error](nil),
		})
	})
}

func (f *fakeRun) elapsed() time.Duration { return time.Since(f.began) }

func (f *fakeRun) call(format string, args ...any) {
	f.calls = append(f.calls, fmt.Sprintf(format, args...))
}

func (f *fakeRun) StableEnds(context.Context) (environment.Offsets, error) {
	if err := f.endsErr(f.elapsed()); err != nil {
		return nil, err
	}
	return environment.Offsets{in0: f.end(f.elapsed()), {Topic: "out"}: 7}, nil
}

func (f *fakeRun) SendSentinels(context.Context, []environment.TopicPartition) error {
	f.sentinels = append(f.sentinels, f.elapsed().Truncate(100*time.Millisecond))
	return nil
}

func (f *fakeRun) Probe(context.Context) { f.call("probe") }

func (f *fakeRun) FinalRead(_ context.Context, ends environment.Offsets, _ time.Duration) error {
	f.call("read %v", ends)
	return nil
}

func (f *fakeRun) Joined() bool { return true }

func (f *fakeRun) Progress() environment.Progress {
	positions := environment.Offsets{}
	if at := f.position(f.elapsed()); at != noPosition {
		positions[in0] = at
	}
	return environment.Progress{
		Label: "the group", Topics: []string{"in"}, Positions: positions, Inferred: f.inferred, Processed: &f.processed,
	}
}

func (f *fakeRun) CheckIdle(context.Context) error {
	if !f.idle(f.elapsed()) {
		return errors.New("it still holds records")
	}
	return nil
}

func (f *fakeRun) Diagnose() string { return " (its last error)" }

func (f *fakeRun) Stop() { f.call("stop the reader") }

func (f *fakeRun) RecordDrained(ends environment.Offsets) error {
	f.call("drained at %d", ends[in0])
	return nil
}
