package kubernetes

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clienttesting "k8s.io/client-go/testing"

	"github.com/ordeal-harness/ordeal/clusters"
	"github.com/ordeal-harness/ordeal/clusters/internal/nodes"
	"github.com/ordeal-harness/ordeal/internal/util/kubeapi"
)

var madeAndRemoved = []string{"create jobs", "create configmaps", "delete jobs"}

func fourNodes() nodes.Config {
	return nodes.Config{
		Advertised: map[int32]string{1: "a", 2: "b", 3: "c"}, Controllers: []int32{101}, Note: func(string) {},
	}
}

func TestNoPodAsksForMoreThanAGuestMay(t *testing.T) {
	withDisks := fourNodes()
	withDisks.DiskBytes = clusters.SmallDiskBytes
	for name, c := range map[string]struct {
		pod   corev1.PodTemplateSpec
		added []corev1.Capability
	}{
		"a node": {
			nodePod("job", withDisks, []string{"old", "new"}, true), []corev1.Capability{"NET_ADMIN"},
		},
		"a node with no firewall": {nodePod("job", withDisks, []string{"old"}, false), nil},
		"a shard":                 {shardPod("job", "kafka", "own", "account"), nil},
	} {
		spec := c.pod.Spec
		if spec.HostNetwork || spec.HostPID || spec.HostIPC || c.pod.Labels[kubeapi.RunLabel] != "job" {
			t.Errorf("%s: %+v", name, c.pod)
		}
		if isRoot := *spec.SecurityContext.RunAsUser == 0; isRoot != (c.added != nil) {
			t.Errorf("%s runs as root: %v", name, isRoot)
		}
		if hasToken := *spec.AutomountServiceAccountToken; hasToken != (name == "a shard") {
			t.Errorf("%s has a token: %v", name, hasToken)
		}
		for _, volume := range spec.Volumes {
			if volume.EmptyDir == nil && volume.ConfigMap == nil {
				t.Errorf("%s has the volume %+v", name, volume)
			}
		}
		var added []corev1.Capability
		for _, container := range slices.Concat(spec.InitContainers, spec.Containers) {
			security, resources := container.SecurityContext, container.Resources
			added = append(added, security.Capabilities.Add...)
			if security.Privileged != nil || *security.AllowPrivilegeEscalation ||
				security.Capabilities.Drop[0] != "ALL" ||
				len(resources.Requests) != 3 || len(resources.Limits) != 3 || container.Env != nil {
				t.Errorf("%s: %+v", name, container)
			}
		}
		if !slices.Equal(added, c.added) {
			t.Errorf("%s has the capabilities %v", name, added)
		}
	}
}

func TestAClusterIsOneJobThatOwnsAllAndEndsByItself(t *testing.T) {
	t.Parallel()
	f := newFakeCluster(t)
	f.add("pods", "Pod", &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: "bystander", Labels: kubeapi.Labels("other")}})
	config := fourNodes()
	var placed string
	config.Note = func(text string) { placed = text }
	r, imageID, err := f.ns.StartPods(t.Context(), config, []string{"kafka"})
	if err != nil {
		t.Fatal(err)
	}
	if err := errors.Join(r.Prepare(t.Context(), func(err error) { t.Error(err) }), r.Close()); err != nil {
		t.Fatal(err)
	}
	if !strings.Contains(placed, "broker 1 on node-0, broker 2 on node-1") || imageID != "id-of-kafka" {
		t.Errorf("%s, from %s", placed, imageID)
	}
	if peers := f.agent("pod-1").setup.Peers; len(peers) != 4 || f.agent("bystander") != nil {
		t.Errorf("a node may reach %v", peers)
	}
	job := f.jobs[0]
	if deadline := *job.Spec.ActiveDeadlineSeconds; deadline > 120 || job.Spec.TTLSecondsAfterFinished == nil {
		t.Errorf("the Job would outlive a killed Ordeal: %+v", job.Spec)
	}
	if !slices.Equal(f.changes(), madeAndRemoved) {
		t.Error(f.changes())
	}
	for _, action := range f.Actions() {
		if made, ok := action.(clienttesting.CreateAction); ok && action.Matches("create", "configmaps") {
			if owners := decode[corev1.ConfigMap](made.GetObject()).OwnerReferences; owners[0].Name != job.Name {
				t.Errorf("the ConfigMap belongs to %v", owners)
			}
		}
	}
}

func TestALostPodIsADeathWithItsReason(t *testing.T) {
	t.Parallel()
	f := newFakeCluster(t)
	f.ns.noNetAdmin = "forbidden"
	r, _, err := f.ns.StartPods(t.Context(), fourNodes(), []string{"kafka"})
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	lost := make(chan error, 1)
	if err := r.Prepare(t.Context(), func(err error) { lost <- err }); err != nil {
		t.Fatal(err)
	}
	if peers := f.agent("pod-1").setup.Peers; peers != nil {
		t.Errorf("without NET_ADMIN, it asks for rules for %v", peers)
	}
	f.deletePod("pod-1")
	f.agent("pod-1").cut()
	select {
	case err := <-lost:
		if err.Error() != "broker 1 is gone: the pod pod-1 was deleted" {
			t.Error(err)
		}
	case <-time.After(time.Minute):
		t.Error("nobody was told")
	}
}

func TestAPodThatCannotStartEndsTheRunWithKubernetesReason(t *testing.T) {
	t.Parallel()
	inState := func(state corev1.ContainerState) func(*fakeCluster, *corev1.Pod) bool {
		return func(_ *fakeCluster, pod *corev1.Pod) bool {
			pod.Status.ContainerStatuses[0].State = state
			return true
		}
	}
	warn := func(f *fakeCluster, pod *corev1.Pod, message string) {
		f.add("events", "Event", &corev1.Event{
			ObjectMeta: pod.ObjectMeta, Type: corev1.EventTypeWarning, Message: message,
		})
	}
	for reason, schedule := range map[string]func(*fakeCluster, *corev1.Pod) bool{
		"Unschedulable: 2 Insufficient memory": func(_ *fakeCluster, pod *corev1.Pod) bool {
			pod.Status = corev1.PodStatus{Conditions: []corev1.PodCondition{{
				Type: corev1.PodScheduled, Status: corev1.ConditionFalse,
				Reason: "Unschedulable", Message: "2 Insufficient memory",
			}}}
			return true
		},
		"ErrImagePull: not found": inState(corev1.ContainerState{
			Waiting: &corev1.ContainerStateWaiting{Reason: "ErrImagePull", Message: "not found"},
		}),
		"java is not in $PATH": inState(corev1.ContainerState{
			Terminated: &corev1.ContainerStateTerminated{
				Reason: "StartError", Message: "java is not in $PATH", ExitCode: 128,
			},
		}),
		"no address is left": func(f *fakeCluster, pod *corev1.Pod) bool {
			warn(f, pod, "no address is left")
			pod.Status = corev1.PodStatus{}
			return true
		},
		"exceeded quota": func(f *fakeCluster, pod *corev1.Pod) bool {
			warn(f, pod, "exceeded quota")
			return false
		},
	} {
		t.Run(reason, func(t *testing.T) {
			t.Parallel()
			f := newFakeCluster(t)
			f.schedule = func(pod *corev1.Pod) bool { return schedule(f, pod) }
			_, _, err := f.ns.StartPods(t.Context(), fourNodes(), []string{"kafka"})
			_, unusable := errors.AsType[*clusters.UnusableError](err)
			if !unusable || !strings.Contains(err.Error(), reason) {
				t.Errorf("got %v", err)
			}
			if !slices.Equal(f.changes(), madeAndRemoved) {
				t.Error(f.changes())
			}
		})
	}
}

func TestALogJoinsPartsOfLinesAndHasTheirTimes(t *testing.T) {
	var log timedLog
	_, _ = log.Write([]byte("Kafka version: 4.0.1\n"))
	time.Sleep(time.Millisecond)
	restarted := time.Now()
	_, _ = log.Write([]byte("Kafka ver"))
	_, _ = log.Write([]byte("sion: 4.3.1\nready\n"))
	var since strings.Builder
	if err := log.copy(restarted, &since); err != nil || strings.Count(since.String(), "Z ") != 2 ||
		!strings.Contains(since.String(), "Z Kafka version: 4.3.1\n") {
		t.Errorf("%v: %q", err, &since)
	}
	_, _ = log.Write([]byte(strings.Repeat(strings.Repeat("x", 1<<20)+"\n", keptLogBytes>>20)))
	if log.bytes > keptLogBytes || strings.Contains(log.lines[0].text, "Kafka") {
		t.Errorf("it keeps %d bytes", log.bytes)
	}
}
