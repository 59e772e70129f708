package effects

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ordeal-harness/ordeal/history"
	"github.com/ordeal-harness/ordeal/workloads/internal/environment"
	"github.com/ordeal-harness/ordeal/workloads/internal/observe"
	"github.com/ordeal-harness/ordeal/workloads/internal/spec"
	"github.com/ordeal-harness/ordeal/workloads/internal/testenv"
)

// fakeSource reports what it is sent.
type fakeSource struct {
	effects  chan Effect
	caughtUp func() error
}

func (s *fakeSource) Address() string { return "" }

func (s *fakeSource) Follow(ctx context.Context, report func(Effect)) error {
	for {
		select {
		case e := <-s.effects:
			report(e)
		case <-ctx.Done():
			return nil
		}
	}
}

func (s *fakeSource) CheckCaughtUp(context.Context) error { return s.caughtUp() }

func (s *fakeSource) land(body string, at *Position) {
	s.effects <- Effect{Body: []byte(body), Position: at}
	synctest.Wait()
}

var in0 = environment.TopicPartition{Topic: "in"}

// withRecorder gives test a run that has sent three records, of which the last is a sentinel.
func withRecorder(t *testing.T, test func(t *testing.T, env *testenv.Env, r *Recorder, s *fakeSource)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		env := testenv.New(t)
		a, _ := spec.Application{}.Resolve()
		env.Application = &a
		env.IDs.Store(3)
		s := &fakeSource{effects: make(chan Effect), caughtUp: func() error { return nil }}
		r := follow(t.Context(), env.Environment, s, func() map[environment.TopicPartition]observe.Sentinel {
			return map[environment.TopicPartition]observe.Sentinel{in0: {ID: 3, Offset: 2}}
		})
		defer r.Stop()
		test(t, env, r, s)
	})
}

func TestAnEffectIsRecordedWithOrWithoutAPlaceInALog(t *testing.T) {
	withRecorder(t, func(t *testing.T, env *testenv.Env, _ *Recorder, s *fakeSource) {
		s.land(`{"id": 1}`, &Position{environment.TopicPartition{Topic: "out", Partition: 2}, 5})
		s.land(`{"id": 2}`, nil)
		got := env.Lines(func(e history.Event, text func(history.Name) string) string {
			return fmt.Sprintf("%d in %q %d at %d", e.ID, text(e.Topic), e.Partition, e.Offset)
		})
		if want := []string{`1 in "out" 2 at 5`, `2 in "" -1 at -1`}; !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	})
}

func TestAnEffectWithoutAnIDFailsTheRun(t *testing.T) {
	withRecorder(t, func(t *testing.T, env *testenv.Env, _ *Recorder, s *fakeSource) {
		var failure error
		env.Fail = func(err error) { failure = err }
		s.land(`{}`, nil)
		if !strings.Contains(fmt.Sprint(failure), "names no input") {
			t.Error(failure)
		}
	})
}

func TestOnlyASentinelsEffectShowsAPosition(t *testing.T) {
	withRecorder(t, func(t *testing.T, _ *testenv.Env, r *Recorder, s *fakeSource) {
		s.land(`{"id": 2}`, nil)
		if positions := r.Progress().Positions; len(positions) > 0 {
			t.Errorf("before it: %v", positions)
		}
		s.land(`{"id": 3}`, nil)
		if positions := r.Progress().Positions; positions[in0] != 3 {
			t.Errorf("after it: %v", positions)
		}
	})
}

func TestAProgramIsIdleOnceItIsQuietAndAllItsEffectsAreRead(t *testing.T) {
	withRecorder(t, func(t *testing.T, env *testenv.Env, r *Recorder, s *fakeSource) {
		check := func(when string, idle bool) {
			t.Helper()
			if err := r.CheckIdle(t.Context()); (err == nil) != idle {
				t.Errorf("%s: %v", when, err)
			}
		}
		s.land(`{"id": 1}`, nil)
		check("just after an effect", false)
		time.Sleep(env.Application.QuietPeriod + time.Second)
		check("after the quiet period", true)

		s.caughtUp = func() error { return errors.New("there is more") }
		check("with unread effects", false)
		s.caughtUp = func() error {
			s.land(`{"id": 2}`, nil)
			return nil
		}
		check("with an effect that came during the check", false)
	})
}
