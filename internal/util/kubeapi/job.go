package kubeapi

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/ordeal-harness/ordeal/internal/util/wait"
)

// RunLabel is on a Job and on all that it owns. Its value is the Job's name.
const RunLabel = "ordeal.run"

const (
	// lease is how long a Job outlives its maker at most, before its pods are stopped.
	lease = 90 * time.Second
	// keptSeconds is how long a Job that has ended is kept, so that its maker can read why.
	keptSeconds   = 10
	removeTimeout = time.Minute
)

// JobConfig describes an Indexed Job.
type JobConfig struct {
	// Name comes from NewName.
	Name string
	Pod  corev1.PodTemplateSpec
	// Count is the number of indexes, of which Parallel run at once. One whose pod fails gets Retries more.
	Count, Parallel, Retries int
	// Files go into a ConfigMap that has the Job's name.
	Files map[string][]byte
	// Patience is how long a pod may wait for a node, or for the quota.
	Patience time.Duration
}

// Job is an Indexed Job that Kubernetes removes by itself, with all that it owns, unless its maker keeps moving its
// deadline. So nothing has to tell a dead run from a live one, or to delete what it did not make.
type Job struct {
	client *Client
	config JobConfig
	began  time.Time

	stopRenewing context.CancelFunc
	renewing     sync.WaitGroup

	mu sync.Mutex
	// pods were listed at listed. asked is the time of the last try.
	pods          []corev1.Pod
	listed, asked time.Time
}

// NewName returns a name for a Job.
func NewName(purpose string) string {
	return "ordeal-" + purpose + "-" + strings.ToLower(rand.Text()[:10])
}

// Labels returns those of a Job, and of all that it owns.
func Labels(name string) map[string]string {
	return map[string]string{RunLabel: name, "app.kubernetes.io/managed-by": "ordeal"}
}

// StartJob makes a Job. Close must follow, unless it fails.
func (c *Client) StartJob(ctx context.Context, config JobConfig) (*Job, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	ctx = context.WithoutCancel(ctx) // the server would carry on, and the clean-up would miss what it made
	j := &Job{client: c, config: config, began: time.Now(), listed: time.Now()}
	meta := metav1.ObjectMeta{Name: config.Name, Labels: Labels(config.Name)}
	made, err := jobs.create(ctx, c, &batchv1.Job{ObjectMeta: meta, Spec: batchv1.JobSpec{
		Template:                config.Pod,
		CompletionMode:          new(batchv1.IndexedCompletion),
		Completions:             new(int32(config.Count)),
		Parallelism:             new(int32(config.Parallel)),
		BackoffLimitPerIndex:    new(int32(config.Retries)),
		PodReplacementPolicy:    new(batchv1.Failed),
		ActiveDeadlineSeconds:   new(j.deadline()),
		TTLSecondsAfterFinished: new(int32(keptSeconds)),
	}})
	if err != nil {
		return nil, fmt.Errorf("create a Job in %s: %w", c, err)
	}
	var renewal context.Context
	renewal, j.stopRenewing = context.WithCancel(ctx)
	j.renewing.Go(func() {
		for wait.For(renewal, lease/6) {
			_ = j.renew(renewal) // the next may get through
		}
	})
	meta.OwnerReferences = []metav1.OwnerReference{
		{APIVersion: "batch/v1", Kind: "Job", Name: made.Name, UID: made.UID},
	}
	files := &corev1.ConfigMap{ObjectMeta: meta, BinaryData: config.Files, Immutable: new(true)}
	if _, err := configMaps.create(ctx, c, files); err != nil {
		return nil, errors.Join(fmt.Errorf("create a ConfigMap in %s: %w", c, err), j.Close())
	}
	return j, nil
}

// deadline counts from the Job's start, so this machine's clock need not agree with the cluster's.
func (j *Job) deadline() int64 { return int64((time.Since(j.began) + lease).Seconds()) }

func (j *Job) renew(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	patch := fmt.Appendf(nil, `{"spec": {"activeDeadlineSeconds": %d}}`, j.deadline())
	_, err := jobs.in(j.client).Patch(ctx, j.config.Name, types.MergePatchType, patch, metav1.PatchOptions{})
	return err
}

// Ended says why the Job will start no more pods, or returns "".
func (j *Job) Ended(ctx context.Context) string {
	job, err := jobs.get(ctx, j.client, j.config.Name)
	switch {
	case apierrors.IsNotFound(err), err == nil && job.DeletionTimestamp != nil:
		return "the Job " + j.config.Name + " was deleted"
	case err != nil:
		return ""
	}
	for _, c := range job.Status.Conditions {
		if c.Status == corev1.ConditionTrue && (c.Type == batchv1.JobFailed || c.Type == batchv1.JobComplete) {
			return fmt.Sprintf("the Job %s has ended: %s", j.config.Name, c.Message)
		}
	}
	return ""
}

// Close deletes the Job, and waits until its pods are gone, so that their share of the quota is free.
func (j *Job) Close() error {
	j.stopRenewing()
	j.renewing.Wait()
	ctx, cancel := context.WithTimeout(context.Background(), removeTimeout)
	defer cancel()
	options := metav1.DeleteOptions{PropagationPolicy: new(metav1.DeletePropagationForeground)}
	err := jobs.in(j.client).Delete(ctx, j.config.Name, options)
	for err == nil && wait.For(ctx, pollInterval) {
		_, err = jobs.get(ctx, j.client, j.config.Name)
	}
	if apierrors.IsNotFound(err) {
		return nil
	}
	return fmt.Errorf("remove the Job %s, which Kubernetes will do by itself: %w",
		j.config.Name, errors.Join(err, ctx.Err()))
}
