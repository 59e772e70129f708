package consume

import (
	"strings"
	"testing"
	"time"

	"github.com/ordeal-harness/ordeal/workloads/internal/record"
	"github.com/ordeal-harness/ordeal/workloads/internal/spec"
)

func TestWhatFollowsASinkOutage(t *testing.T) {
	for onFailure, want := range map[string]string{
		spec.Pause:      "poll 0, process 0, commit 1, ok",
		spec.Skip:       "poll 0, commit 1, ok",
		spec.RetryTopic: "poll 0, send ok, commit 1, ok",
	} {
		test(t, spec.Group{OnFailure: onFailure}, func(t *testing.T, k *fakeKafka) {
			k.send(1)
			if landed, measured := k.group.FailSink(t.Context(), time.Second); !landed {
				t.Error(measured)
			}
			k.wantHistory(want)
			if paused := k.pauses > 0; paused != (onFailure == spec.Pause) {
				t.Errorf("with %s it paused %d times", onFailure, k.pauses)
			}
		})
	}
}

func TestAnUndecodableRecordBlocksItsPartitionUnlessItIsSkipped(t *testing.T) {
	for onFailure, want := range map[string]string{
		spec.Pause: "process 0, commit 1, ok",
		spec.Skip:  "process 0, process 2, commit 3, ok",
	} {
		test(t, spec.Group{OnFailure: onFailure}, func(t *testing.T, k *fakeKafka) {
			k.append(record.Record{}, record.Record{Poisoned: true}, record.Record{})
			k.wantHistory("poll 0, poll 1, poll 2", want)
			if !k.group.MetUndecodable(2) {
				t.Error("the group does not say that it met the record")
			}
		})
	}
}

func TestARecordWhoseOutputFailedIsNotCommitted(t *testing.T) {
	test(t, spec.Group{Output: "out"}, func(_ *testing.T, k *fakeKafka) {
		k.locked(func() { k.produceErr = errTimeout })
		k.send(1)
		k.wantHistory("poll 0, send unknown", "send ok, process 0, commit 1, ok")
	})
}

func TestATransactionThatDoesNotCommitIsDoneAgain(t *testing.T) {
	const success = "poll 0, send ok, process 0, commit 1, txn commit, txn ok, ok"
	s := spec.Group{Commit: spec.Transactional, Output: "out"}
	test(t, s, func(_ *testing.T, k *fakeKafka) {
		k.locked(func() { k.produceErr = errTimeout })
		k.send(1)
		k.wantHistory("poll 0, send unknown, txn abort, txn failed, seek 0", success)
	})
	test(t, s, func(_ *testing.T, k *fakeKafka) {
		k.locked(func() { k.endErr = errTimeout })
		k.send(1)
		k.wantHistory("poll 0, send ok, process 0, commit 1, txn commit, txn unknown, unknown, seek 0, crash", success)
	})
}

func TestACrashComesBetweenEffectAndCommit(t *testing.T) {
	for commit, want := range map[string]string{
		spec.AfterProcessing:  "poll 0, process 0, crash, poll 0, process 0, commit 1, ok",
		spec.BeforeProcessing: "poll 0, commit 1, ok, crash",
	} {
		test(t, spec.Group{Commit: commit}, func(t *testing.T, k *fakeKafka) {
			time.AfterFunc(time.Second, func() { k.send(1) })
			if landed, measured := k.group.Crash(t.Context(), time.Second); !landed {
				t.Error(measured)
			}
			k.wantHistory(want)
		})
	}
}

func TestACrashOfAnIdleGroupDoesNotLand(t *testing.T) {
	test(t, spec.Group{}, func(t *testing.T, k *fakeKafka) {
		if landed, measured := k.group.Crash(t.Context(), time.Second); landed {
			t.Error(measured)
		}
		k.send(1)
		k.wantHistory("poll 0, process 0, commit 1, ok")
	})
}

func TestAFreezeDoesNotLandUnlessAnotherMemberTakesOver(t *testing.T) {
	test(t, spec.Group{}, func(t *testing.T, k *fakeKafka) {
		time.AfterFunc(time.Second, func() { k.send(1) })
		landed, measured := k.group.Freeze(t.Context(), time.Second)
		if landed || !strings.HasPrefix(measured, "nobody took a partition") {
			t.Error(measured)
		}
	})
}
