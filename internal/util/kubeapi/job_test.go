package kubeapi

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/dynamic/fake"
)

func TestALiveJobsDeadlineStaysJustAhead(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := &Client{API: fake.NewSimpleDynamicClient(runtime.NewScheme()), Namespace: "chaos"}
		job, err := c.StartJob(t.Context(), JobConfig{Name: "job"})
		if err != nil {
			t.Fatal(err)
		}
		for began := time.Now(); time.Since(began) < 10*time.Minute; time.Sleep(47 * time.Second) {
			found, err := jobs.get(t.Context(), c, "job")
			if err != nil {
				t.Fatal(err)
			}
			left := time.Duration(*found.Spec.ActiveDeadlineSeconds)*time.Second - time.Since(began)
			if left < time.Minute || left > lease {
				t.Errorf("after %s, %s are left", time.Since(began), left)
			}
		}
		if ended := job.Ended(t.Context()); ended != "" {
			t.Error(ended)
		}
		if err := job.Close(); err != nil || job.Ended(t.Context()) != "the Job job was deleted" {
			t.Errorf("it is not removed: %v", err)
		}
	})
}

func TestAPodsFate(t *testing.T) {
	exited := func(code int32, reason string) corev1.PodStatus {
		end := &corev1.ContainerStateTerminated{ExitCode: code, Reason: reason}
		status := corev1.ContainerStatus{State: corev1.ContainerState{Terminated: end}}
		return corev1.PodStatus{InitContainerStatuses: []corev1.ContainerStatus{status}}
	}
	for want, pod := range map[string]corev1.Pod{
		"":                       {Status: exited(0, "Completed")},
		"status 137 (OOMKilled)": {Status: exited(137, "OOMKilled")},
		"was deleted":            {ObjectMeta: metav1.ObjectMeta{DeletionTimestamp: &metav1.Time{}}},
		"(Evicted: low on disk)": {
			Status: corev1.PodStatus{Phase: corev1.PodFailed, Reason: "Evicted", Message: "low on disk"},
		},
		"was evicted (PreemptionByScheduler": {Status: corev1.PodStatus{Conditions: []corev1.PodCondition{
			{Type: corev1.DisruptionTarget, Status: corev1.ConditionTrue, Reason: "PreemptionByScheduler"},
		}}},
	} {
		if got := fate(&pod); !strings.Contains(got, want) || (got == "") != (want == "") {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
