package kubeapi

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Rule is one of a Role's, with what it is needed for.
type Rule struct {
	Group, Resource string
	Verbs           []string
	For             string
}

// Rules are all the rights that this package uses.
func Rules() []Rule {
	return []Rule{
		{"batch", "jobs", []string{"create", "get", "patch", "delete"}, "Each cluster is one, and so are the shards."},
		{"", "pods", []string{"list", "create"}, "Creates only as a dry run, to learn the namespace's policy."},
		{"", "pods/attach", []string{"get", "create"}, "Sends a pod its programs."},
		{"", "pods/exec", []string{"get", "create"}, "Carries all traffic to a pod."},
		{"", "configmaps", []string{"create"}, "Holds the class that receives those programs."},
		{"", "events", []string{"list"}, "Says why a pod does not start."},
		{"", "resourcequotas", []string{"list"}, "Says how many shards fit."},
	}
}

// MissingRights returns those of Rules that the user lacks, each as a verb and a resource.
func (c *Client) MissingRights(ctx context.Context) ([]string, error) {
	var asked []*authorizationv1.ResourceAttributes
	var missing []string
	for _, rule := range Rules() {
		name, subresource, _ := strings.Cut(rule.Resource, "/")
		for _, verb := range rule.Verbs {
			missing = append(missing, verb+" "+rule.Resource)
			asked = append(asked, &authorizationv1.ResourceAttributes{
				Namespace: c.Namespace, Verb: verb, Group: rule.Group, Resource: name, Subresource: subresource,
			})
		}
	}
	var questions errgroup.Group
	for i, right := range asked {
		questions.Go(func() error {
			review, err := reviews.create(ctx, c, &authorizationv1.SelfSubjectAccessReview{
				Spec: authorizationv1.SelfSubjectAccessReviewSpec{ResourceAttributes: right},
			})
			if err == nil && review.Status.Allowed {
				missing[i] = ""
			}
			return err
		})
	}
	if err := questions.Wait(); err != nil {
		return nil, fmt.Errorf("ask for the rights in %s: %w", c, err)
	}
	return slices.DeleteFunc(missing, func(right string) bool { return right == "" }), nil
}

// Refusal asks the server whether it would admit a pod, and makes none. It returns the server's reason, or "". A quota
// that is used up is no refusal: that is checked after every policy, and may have room a moment later.
func (c *Client) Refusal(ctx context.Context, template corev1.PodTemplateSpec) (string, error) {
	pod := &corev1.Pod{ObjectMeta: template.ObjectMeta, Spec: template.Spec}
	pod.Name = "ordeal-dry-run"
	_, err := pods.create(ctx, c, pod, metav1.DryRunAll)
	switch {
	case err == nil, strings.Contains(err.Error(), "exceeded quota"):
		return "", nil
	case apierrors.IsForbidden(err), apierrors.IsInvalid(err), apierrors.IsBadRequest(err), apierrors.IsNotFound(err):
		return err.Error(), nil
	}
	return "", fmt.Errorf("try a pod in %s: %w", c, err)
}
