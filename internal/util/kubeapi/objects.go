package kubeapi

import (
	"context"
	"time"

	authorizationv1 "k8s.io/api/authorization/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
)

const callTimeout = 15 * time.Second

// resource is a kind of object, whose Go type is T.
type resource[T any] struct {
	schema.GroupVersionResource
	kind string
}

var (
	pods       = resource[corev1.Pod]{corev1.SchemeGroupVersion.WithResource("pods"), "Pod"}
	events     = resource[corev1.Event]{corev1.SchemeGroupVersion.WithResource("events"), "Event"}
	configMaps = resource[corev1.ConfigMap]{corev1.SchemeGroupVersion.WithResource("configmaps"), "ConfigMap"}
	quotas     = resource[corev1.ResourceQuota]{
		corev1.SchemeGroupVersion.WithResource("resourcequotas"), "ResourceQuota",
	}
	jobs    = resource[batchv1.Job]{batchv1.SchemeGroupVersion.WithResource("jobs"), "Job"}
	reviews = resource[authorizationv1.SelfSubjectAccessReview]{
		authorizationv1.SchemeGroupVersion.WithResource("selfsubjectaccessreviews"), "SelfSubjectAccessReview",
	}
)

func (r resource[T]) in(c *Client) dynamic.ResourceInterface {
	all := c.API.Resource(r.GroupVersionResource)
	if r.kind == reviews.kind {
		return all
	}
	return all.Namespace(c.Namespace)
}

func (r resource[T]) create(ctx context.Context, c *Client, object *T, dryRun ...string) (*T, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(object)
	if err != nil {
		return nil, err
	}
	untyped := &unstructured.Unstructured{Object: fields}
	untyped.SetGroupVersionKind(r.GroupVersion().WithKind(r.kind))
	return typed[T](r.in(c).Create(ctx, untyped, metav1.CreateOptions{DryRun: dryRun}))
}

func (r resource[T]) get(ctx context.Context, c *Client, name string) (*T, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	return typed[T](r.in(c).Get(ctx, name, metav1.GetOptions{}))
}

func (r resource[T]) list(ctx context.Context, c *Client, options metav1.ListOptions) ([]T, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	untyped, err := r.in(c).List(ctx, options)
	if err != nil {
		return nil, err
	}
	objects := make([]T, len(untyped.Items))
	for i, item := range untyped.Items {
		if err := runtime.DefaultUnstructuredConverter.FromUnstructured(item.Object, &objects[i]); err != nil {
			return nil, err
		}
	}
	return objects, nil
}

func typed[T any](untyped *unstructured.Unstructured, err error) (*T, error) {
	if err != nil {
		return nil, err
	}
	object := new(T)
	return object, runtime.DefaultUnstructuredConverter.FromUnstructured(untyped.Object, object)
}
