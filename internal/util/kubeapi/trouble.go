package kubeapi

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func statuses(pod *corev1.Pod) []corev1.ContainerStatus {
	return slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses)
}

// fate is Job.Fate for a pod, which is nil if it is gone.
func fate(pod *corev1.Pod) string {
	if pod == nil {
		return "was deleted"
	}
	for _, c := range pod.Status.Conditions {
		if c.Type == corev1.DisruptionTarget && c.Status == corev1.ConditionTrue {
			return fmt.Sprintf("was evicted (%s: %s)", c.Reason, c.Message)
		}
	}
	switch {
	case pod.DeletionTimestamp != nil:
		return "was deleted"
	case pod.Status.Phase == corev1.PodSucceeded:
		return "has ended"
	case pod.Status.Phase == corev1.PodFailed && pod.Status.Reason != "":
		return fmt.Sprintf("has failed (%s: %s)", pod.Status.Reason, pod.Status.Message)
	}
	for _, status := range statuses(pod) {
		if end := status.State.Terminated; end != nil && end.ExitCode != 0 {
			reason := strings.TrimSuffix(end.Reason+": "+strings.TrimSpace(end.Message), ": ")
			return fmt.Sprintf("has failed: its container %s exited with status %d (%s)",
				status.Name, end.ExitCode, reason)
		}
	}
	if pod.Status.Phase == corev1.PodFailed {
		return "has failed"
	}
	return ""
}

// failedToStart returns the end of a container whose command could not be run, as in an image without it, or nil.
func failedToStart(pod *corev1.Pod) *corev1.ContainerStateTerminated {
	if pod == nil {
		return nil
	}
	for _, status := range statuses(pod) {
		if end := status.State.Terminated; end != nil && end.Reason == "StartError" {
			return end
		}
	}
	return nil
}

// stuck returns a *StuckError if a pod that has been waited for so long is not worth more.
func (j *Job) stuck(ctx context.Context, pod *corev1.Pod, waited time.Duration) error {
	what := "the pod " + pod.Name + " cannot start"
	for _, status := range statuses(pod) {
		// An error has a message. The kubelet has tried a pull twice in a third of the usual patience.
		if w := status.State.Waiting; w != nil && w.Message != "" && waited > j.config.Patience/3 {
			return &StuckError{what, w.Reason + ": " + w.Message}
		}
	}
	if waited < j.config.Patience {
		return nil
	}
	for _, c := range pod.Status.Conditions {
		if c.Type == corev1.PodScheduled && c.Status == corev1.ConditionFalse {
			return &StuckError{"the pod " + pod.Name + " cannot be scheduled", c.Reason + ": " + c.Message}
		}
	}
	if pod.Spec.NodeName == "" {
		return &StuckError{"the pod " + pod.Name + " cannot be scheduled", "no scheduler has looked at it"}
	}
	if warning := j.lastWarning(ctx, pod.Name); warning != "" {
		return &StuckError{what, warning}
	}
	if waited > pullTimeout {
		return &StuckError{what, fmt.Sprintf("it is still %s after %s", pod.Status.Phase, pullTimeout)}
	}
	return nil
}

// lastWarning returns an object's newest event, if that is a warning. An older one has been overcome.
func (j *Job) lastWarning(ctx context.Context, object string) string {
	all, _ := events.list(ctx, j.client, metav1.ListOptions{FieldSelector: "involvedObject.name=" + object})
	if len(all) == 0 {
		return ""
	}
	last := slices.MaxFunc(all, func(a, b corev1.Event) int {
		// The times are whole seconds. Within one, a normal event counts as the later.
		return cmp.Or(a.LastTimestamp.Compare(b.LastTimestamp.Time), cmp.Compare(b.Type, a.Type))
	})
	if last.Type != corev1.EventTypeWarning {
		return ""
	}
	return last.Reason + ": " + last.Message
}
