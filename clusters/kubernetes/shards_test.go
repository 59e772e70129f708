package kubernetes

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/ordeal-harness/ordeal/clusters"
	"github.com/ordeal-harness/ordeal/clusters/internal/agent/protocol"
)

func (f *fakeCluster) planShards(count int) (*Shards, error) {
	s, err := PlanShards(f.t.Context(), ShardsConfig{
		Count: count, Parallel: count, Host: clusters.Host{Namespace: f.ns}, Image: "own", Account: DefaultAccount,
		Note: func(string) {},
	})
	if err == nil {
		s.programs.zips = emptyZips()
	}
	return s, err
}

// runShards runs two. The first loses its pod so many times, and gets another as long as successors says.
func runShards(t *testing.T, losses int, successors bool) (f *fakeCluster, outcomes []string, err error) {
	f = newFakeCluster(t)
	s, err := f.planShards(2)
	if err != nil {
		t.Fatal(err)
	}
	var mu sync.Mutex
	err = s.Run(t.Context(), func(shard, attempt int, w *Worker) bool {
		args := []string{"exit"}
		if shard == 1 && attempt <= losses {
			args = nil
			f.deletePod(w.pod.name)
		}
		code, err := w.Run(args, nil, io.Discard)
		if err != nil && successors && attempt < attempts {
			f.addPod(f.jobs[0], 0)
		}
		mu.Lock()
		defer mu.Unlock()
		outcomes = append(outcomes, fmt.Sprintf("%d.%d: %d, %v", shard, attempt, code, err))
		return err == nil
	})
	slices.Sort(outcomes)
	if !slices.Equal(f.changes(), madeAndRemoved) {
		t.Error(f.changes())
	}
	return f, outcomes, err
}

func TestAShardWhosePodIsDeletedIsInterruptedAndRunAgain(t *testing.T) {
	t.Parallel()
	f, outcomes, err := runShards(t, 1, true)
	want := []string{"1.1: 130, the pod pod-1 was deleted", "1.2: 0, <nil>", "2.1: 0, <nil>"}
	if err != nil || !slices.Equal(outcomes, want) {
		t.Errorf("%q, %v", outcomes, err)
	}
	for pod, want := range map[string]bool{"pod-1": false, "pod-2": true, "pod-3": true} {
		if _, succeeds := f.agent(pod).files[protocol.DoneFile]; succeeds != want {
			t.Errorf("%s succeeds: %v", pod, succeeds)
		}
	}
}

func TestAShardGetsOnlySoManyPods(t *testing.T) {
	t.Parallel()
	if _, outcomes, err := runShards(t, attempts, true); err != nil || len(outcomes) != attempts+1 {
		t.Errorf("%q, %v", outcomes, err)
	}
}

func TestAShardThatGetsNoOtherPodIsAnError(t *testing.T) {
	t.Parallel()
	if _, outcomes, err := runShards(t, 1, false); !isStuck(err) || len(outcomes) != 2 {
		t.Errorf("%q, %v", outcomes, err)
	}
}

func TestTheQuotaLimitsHowManyShardsRunAtOnce(t *testing.T) {
	// A shard and its four nodes request 1 GiB and 4 times 640 MiB: 3584 MiB.
	for used, want := range map[string]int{"0": 3, "1537Mi": 2, "8704Mi": 1, "8705Mi": 0} {
		f := newFakeCluster(t)
		f.add("resourcequotas", "ResourceQuota", &corev1.ResourceQuota{
			ObjectMeta: metav1.ObjectMeta{Name: "team"},
			Spec: corev1.ResourceQuotaSpec{Hard: corev1.ResourceList{
				"requests.memory": resource.MustParse("12Gi"), "pods": resource.MustParse("100"),
			}},
			Status: corev1.ResourceQuotaStatus{Used: corev1.ResourceList{"requests.memory": resource.MustParse(used)}},
		})
		s, err := f.planShards(10)
		switch {
		case want == 0 && (err == nil || !strings.Contains(err.Error(), `"team" has 3583Mi of requests.memory left`)):
			t.Errorf("with %s used: %v", used, err)
		case want > 0 && (err != nil || s.job.Parallel != want):
			t.Errorf("with %s used: %+v, %v", used, s, err)
		}
	}
}

func TestAMissingServiceAccountIsNamedBeforeAnythingIsMade(t *testing.T) {
	f := newFakeCluster(t)
	f.admit = func(pod corev1.Pod) error { return forbidden("no account " + pod.Spec.ServiceAccountName) }
	_, err := f.planShards(2)
	wantUsage(t, err, "no account ordeal")
	if made := f.changes(); made != nil {
		t.Errorf("it did %v", made)
	}
}
