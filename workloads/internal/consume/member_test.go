package consume

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/ordeal-harness/ordeal/workloads/internal/spec"
)

var errTimeout = errors.New("timed out")

func TestEachCommitModeOrdersEffectsAndCommits(t *testing.T) {
	for commit, want := range map[string]string{
		spec.AfterProcessing:  "poll 0, poll 1, process 0, process 1, commit 2, ok",
		spec.BeforeProcessing: "poll 0, poll 1, commit 2, ok, process 0, process 1",
		spec.Never:            "poll 0, poll 1, process 0, process 1",
	} {
		test(t, spec.Group{Commit: commit}, func(_ *testing.T, k *fakeKafka) {
			k.send(2)
			k.wantHistory(want)
		})
	}
}

func TestAutoCommitWaitsForItsInterval(t *testing.T) {
	test(t, spec.Group{Commit: spec.Auto}, func(_ *testing.T, k *fakeKafka) {
		k.send(1)
		time.Sleep(500 * time.Millisecond)
		k.send(1)
		k.wantHistory("poll 0, process 0, poll 1, process 1, commit 2, ok")
	})
}

func TestAPoolCommitsWhatItHasFinishedUnlessItAutoCommits(t *testing.T) {
	for commit, want := range map[string]string{
		spec.AfterProcessing: "poll 0, process 0, commit 1, ok",
		spec.Auto:            "poll 0, commit 1, ok, process 0",
	} {
		s := spec.Group{Commit: commit, Processing: "pool", Work: time.Second}
		s.Config.AutoCommitInterval = 100
		test(t, s, func(_ *testing.T, k *fakeKafka) {
			k.send(1)
			k.wantHistory(want)
		})
	}
}

func TestAKeyedPoolKeepsTheOrderOfAKey(t *testing.T) {
	s := spec.Group{Commit: spec.Never, Processing: spec.KeyedPool, Work: 10 * time.Millisecond}
	test(t, s, func(_ *testing.T, k *fakeKafka) {
		const count = 100
		k.send(count)
		want := make([]string, 2*count)
		for i := range count {
			want[i] = fmt.Sprint("poll ", i)
			want[count+i] = fmt.Sprint("process ", i)
		}
		k.wantHistory(want...)
	})
}

func TestAFailedCommitIsUnknownAndIsTriedAgain(t *testing.T) {
	for commit, want := range map[string]string{
		spec.AfterProcessing:  "poll 0, process 0, commit 1, unknown, commit 1, ok",
		spec.BeforeProcessing: "poll 0, commit 1, unknown, commit 1, ok, process 0",
	} {
		test(t, spec.Group{Commit: commit}, func(_ *testing.T, k *fakeKafka) {
			k.locked(func() { k.commitErr = errTimeout })
			k.send(1)
			k.wantHistory(want)
		})
	}
}

// The rebalance comes when one of three records is processed.
func TestARebalanceCommitsNothingThatIsLeftUnprocessed(t *testing.T) {
	const before = "poll 0, poll 1, poll 2, process 0"
	for _, c := range []struct {
		commit string
		giveUp func(*member, []*partition)
		want   string
	}{
		{spec.Auto, (*member).handOver, "process 1, process 2, commit 3, ok, revoke"},
		{spec.Auto, (*member).release, "revoke"},
		{spec.AfterProcessing, (*member).handOver, "commit 1, ok, revoke"},
	} {
		test(t, spec.Group{Commit: c.commit, Work: 200 * time.Millisecond}, func(t *testing.T, k *fakeKafka) {
			k.send(3)
			time.Sleep(100 * time.Millisecond)
			k.locked(func() { k.beforePoll = func(m *member) { c.giveUp(m, m.owned()) } })
			k.wantHistory(before, c.want)
			if err := k.group.CheckIdle(t.Context()); err != nil {
				t.Error(err)
			}
		})
	}
}

func TestARebalanceWaitsForAWorker(t *testing.T) {
	test(t, spec.Group{Processing: "pool", Workers: 1, Work: time.Second}, func(_ *testing.T, k *fakeKafka) {
		k.send(2)
		time.Sleep(100 * time.Millisecond)
		k.locked(func() { k.beforePoll = func(m *member) { m.handOver(m.owned()) } })
		k.wantHistory("poll 0, poll 1, process 0, commit 1, ok, revoke")
	})
}

func TestAGroupReportsOnlyWhatItHasFinished(t *testing.T) {
	s := spec.Group{SlowPartition: &spec.SlowPartition{Delay: 5 * time.Second}}
	test(t, s, func(t *testing.T, k *fakeKafka) {
		check := func(finished int64, idle bool) {
			t.Helper()
			time.Sleep(time.Second)
			p := k.group.Progress()
			err := k.group.CheckIdle(t.Context())
			if p.Positions[partition0] != finished || p.Processed.Len() != finished || (err == nil) != idle {
				t.Errorf("it is at %v with %d processed, want %d; idle: %v",
					p.Positions, p.Processed.Len(), finished, err)
			}
		}
		k.send(2)
		check(0, false)
		defer k.env.BeginDrain()() // this ends the delay
		check(2, true)
	})
}

func TestAMemberLeavesWhenABatchOutlastsMaxPollInterval(t *testing.T) {
	for records, want := range map[int]int{3: 0, 5: 1} {
		s := spec.Group{Work: 300 * time.Millisecond, Config: spec.ConsumerConfig{MaxPollInterval: 1000}}
		test(t, s, func(t *testing.T, k *fakeKafka) {
			k.send(records)
			k.history()
			if k.leaves != want || k.env.Processed.Load() != int64(records) {
				t.Errorf("of %d records it processed %d, and left %d times", records, k.env.Processed.Load(), k.leaves)
			}
		})
	}
}

func TestARewindHappensOnce(t *testing.T) {
	s := spec.Group{Commit: spec.Never, Rewind: &spec.Rewind{At: time.Second, Records: 1}}
	test(t, s, func(_ *testing.T, k *fakeKafka) {
		k.send(2)
		k.wantHistory("poll 0, poll 1, process 0, process 1", "seek 1, poll 1, process 1")
	})
}
