package workloads

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/ordeal-harness/ordeal/workloads/internal/environment"
)

func (f *fakeRun) drain(ctx context.Context) (environment.Offsets, error) {
	return drain(ctx, f.env, f, []reader{f}, func() bool { return f.producersIdle(f.elapsed()) })
}

func TestADrainWaitsFor(t *testing.T) {
	const late = 30 * time.Second
	for name, arrange := range map[string]func(*fakeRun){
		"sends under way":       func(f *fakeRun) { f.producersIdle = changes(false, late, true) },
		"a reader that is late": func(f *fakeRun) { f.position = changes[int64](9, late, 10) },
		"a partition's owner":   func(f *fakeRun) { f.position = changes[int64](noPosition, late, 10) },
		"records in progress":   func(f *fakeRun) { f.idle = changes(false, late, true) },
		"an open transaction":   func(f *fakeRun) { f.endsErr = changes(errors.New("it is open"), late, nil) },
		"a record that came after the reader was seen at the end": func(f *fakeRun) {
			f.end = changes[int64](9, 2*drainCheckEvery, 10)
			f.position = changes[int64](9, late, 10)
		},
	} {
		t.Run(name, func(t *testing.T) {
			withFakeRun(t, func(t *testing.T, f *fakeRun) {
				arrange(f)
				ends, err := f.drain(t.Context())
				if err != nil || ends[in0] != 10 || f.elapsed().Truncate(time.Second) != late || f.sentinels != nil {
					t.Errorf("it ended after %s at %v: %v; sentinels: %v", f.elapsed(), ends, err, f.sentinels)
				}
			})
		})
	}
}

func TestADrainGoesOnWhileSomethingMoves(t *testing.T) {
	const late = 100 * time.Second
	steadily := func(elapsed time.Duration) int64 { return int64(10 * elapsed / late) }
	for name, move := range map[string]func(*fakeRun){
		"a position":         func(f *fakeRun) { f.position = steadily },
		"an acknowledgement": func(f *fakeRun) { time.AfterFunc(late/2, func() { f.env.Acked.Add(1) }) },
		"a new effect":       func(f *fakeRun) { time.AfterFunc(late/2, func() { f.processed.Add(1) }) },
	} {
		t.Run(name, func(t *testing.T) {
			withFakeRun(t, func(t *testing.T, f *fakeRun) {
				f.position = changes[int64](0, late, 10)
				move(f)
				if _, err := f.drain(t.Context()); err != nil {
					t.Error(err)
				}
			})
		})
	}
}

func TestAReaderThatRepeatsItselfHasStalled(t *testing.T) {
	withFakeRun(t, func(t *testing.T, f *fakeRun) {
		f.position = func(elapsed time.Duration) int64 { return 5 - int64(elapsed/time.Second)%2 }
		_, err := f.drain(t.Context())
		const want = "nothing moved for 1m2s: the group is at 5 of 10 in partition 0 of in (its last error)"
		if fmt.Sprint(err) != want || f.elapsed().Truncate(time.Second) != stallTimeout {
			t.Errorf("after %s: %v", f.elapsed(), err)
		}
	})
}

func TestADrainThatMovesAndNeverArrivesEnds(t *testing.T) {
	withFakeRun(t, func(t *testing.T, f *fakeRun) {
		f.env.Duration = 20*time.Second - longestDrain // to keep the test short
		f.position = func(elapsed time.Duration) int64 { return int64(elapsed / time.Second) }
		f.end = func(elapsed time.Duration) int64 { return f.position(elapsed) + 5 }
		if _, err := f.drain(t.Context()); !strings.HasPrefix(fmt.Sprint(err), "the drain did not end in 20s") {
			t.Error(err)
		}
	})
}

func TestAReaderBeyondATruncatedLogGetsTimeToReset(t *testing.T) {
	withFakeRun(t, func(t *testing.T, f *fakeRun) {
		f.position = always[int64](12)
		if _, err := f.drain(t.Context()); err != nil || f.elapsed() < resetGrace {
			t.Errorf("after %s: %v", f.elapsed(), err)
		}
	})
	withFakeRun(t, func(t *testing.T, f *fakeRun) {
		f.position = always[int64](12)
		f.inferred = true
		if _, err := f.drain(t.Context()); err == nil {
			t.Error("an inferred position beyond the end was believed")
		}
	})
}

func TestSentinelsAskForAnInferredPositionThreeTimes(t *testing.T) {
	for answerAt, want := range map[time.Duration]string{
		time.Second: "[300ms] <nil>",
		time.Hour:   "[300ms 3.3s 13.3s] nothing moved for 1m2s: the group has no position",
	} {
		withFakeRun(t, func(t *testing.T, f *fakeRun) {
			f.inferred = true
			f.position = changes[int64](noPosition, answerAt, 10)
			_, err := f.drain(t.Context())
			if got := fmt.Sprintf("%v %v", f.sentinels, err); !strings.HasPrefix(got, want) {
				t.Errorf("got %s, want %s", got, want)
			}
		})
	}
}

func TestConsumersSkipTheirWorkOnlyDuringADrain(t *testing.T) {
	withFakeRun(t, func(t *testing.T, f *fakeRun) {
		f.idle = func(time.Duration) bool { return f.env.Draining() }
		if _, err := f.drain(t.Context()); err != nil || f.env.Draining() {
			t.Errorf("still draining: %t; %v", f.env.Draining(), err)
		}
	})
}
