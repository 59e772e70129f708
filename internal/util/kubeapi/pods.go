package kubeapi

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/ordeal-harness/ordeal/internal/util/wait"
)

const (
	pollInterval   = 250 * time.Millisecond
	eventsInterval = 3 * time.Second
	// outage is how long the API server may fail to list pods.
	outage = 30 * time.Second
	// pullTimeout bounds the wait for a pod that has a node, and no trouble that Kubernetes knows of.
	pullTimeout = 10 * time.Minute
)

// StuckError says that a pod is not made, scheduled or started, with Kubernetes's own reason.
type StuckError struct{ What, Reason string }

func (e *StuckError) Error() string { return e.What + ": " + e.Reason }

// Index returns a pod's index in its Job, counted from 0.
func Index(pod *corev1.Pod) int {
	index, _ := strconv.Atoi(pod.Annotations[batchv1.JobCompletionIndexAnnotation])
	return index
}

// Pods returns the Job's pods, which the caller must not change. However many ask, the server gets a few calls a
// second.
func (j *Job) Pods(ctx context.Context) ([]corev1.Pod, error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if time.Since(j.asked) < pollInterval*4/5 {
		return j.pods, nil
	}
	found, err := pods.list(ctx, j.client, metav1.ListOptions{LabelSelector: RunLabel + "=" + j.config.Name})
	j.asked = time.Now()
	switch {
	case err == nil:
		j.pods, j.listed = found, j.asked
	case time.Since(j.listed) > outage:
		return nil, fmt.Errorf("list the pods of %s: %w", j.client, err)
	}
	return j.pods, nil
}

// pod returns nil for one that is gone.
func (j *Job) pod(ctx context.Context, name string) (*corev1.Pod, error) {
	all, err := j.Pods(ctx)
	if i := slices.IndexFunc(all, func(pod corev1.Pod) bool { return pod.Name == name }); i >= 0 {
		return &all[i], nil
	}
	return nil, err
}

// AwaitPods waits until so many pods exist besides the known ones, and returns them.
func (j *Job) AwaitPods(ctx context.Context, count int, known map[string]bool) ([]corev1.Pod, error) {
	for began := time.Now(); ctx.Err() == nil; wait.For(ctx, pollInterval) {
		all, err := j.Pods(ctx)
		all = slices.DeleteFunc(slices.Clone(all), func(p corev1.Pod) bool { return known[p.Name] })
		if err != nil || len(all) >= count {
			return all, err
		}
		if ended := j.Ended(ctx); ended != "" {
			return nil, errors.New(ended)
		}
		if time.Since(began) > j.config.Patience {
			reason := j.lastWarning(ctx, j.config.Name)
			if reason == "" {
				reason = "Kubernetes gives no reason"
			}
			what := fmt.Sprintf("the Job %s lacks %d of its pods", j.config.Name, count-len(all))
			return nil, &StuckError{what, reason}
		}
	}
	return nil, ctx.Err()
}

// AwaitStarted waits until a container of a pod runs or has succeeded, and returns the pod and that container's status.
func (j *Job) AwaitStarted(ctx context.Context, name, container string) (*corev1.Pod, corev1.ContainerStatus, error) {
	for began := time.Now(); ctx.Err() == nil; wait.For(ctx, pollInterval) {
		pod, err := j.pod(ctx, name)
		if err != nil {
			return nil, corev1.ContainerStatus{}, err
		}
		if status := failedToStart(pod); status != nil {
			return nil, corev1.ContainerStatus{}, &StuckError{"the pod " + name + " cannot start", status.Message}
		}
		if ended := fate(pod); ended != "" {
			return nil, corev1.ContainerStatus{}, fmt.Errorf("the pod %s %s", name, ended)
		}
		for _, status := range statuses(pod) {
			if status.Name == container && (status.State.Running != nil || status.State.Terminated != nil) {
				return pod, status, nil
			}
		}
		if err := j.stuck(ctx, pod, time.Since(began)); err != nil {
			return nil, corev1.ContainerStatus{}, err
		}
		if time.Since(began) > j.config.Patience { // from now on, each turn asks for this pod's events
			wait.For(ctx, min(j.config.Patience, eventsInterval))
		}
	}
	return nil, corev1.ContainerStatus{}, ctx.Err()
}

// Fate says how a pod has ended or is ending, in words that follow its name, or returns "".
func (j *Job) Fate(ctx context.Context, name string) string {
	pod, err := j.pod(ctx, name)
	if err != nil {
		return ""
	}
	return fate(pod)
}
