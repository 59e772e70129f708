package kubeapi

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apiresource "k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Demand is what some Jobs take of a quota, in thousandths.
type Demand map[corev1.ResourceName]int64

// AddJob counts a Job with so many pods at once. Their init containers must ask for no more than the others.
func (d Demand) AddJob(pod corev1.PodSpec, count int) Demand {
	for _, name := range []corev1.ResourceName{"count/jobs.batch", "configmaps", "count/configmaps"} {
		d[name] += 1000
	}
	for range count {
		d["pods"] += 1000
		d["count/pods"] += 1000
		for _, container := range pod.Containers {
			for name, amount := range container.Resources.Requests {
				d[name] += amount.MilliValue()
				d["requests."+name] += amount.MilliValue()
			}
			for name, amount := range container.Resources.Limits {
				d["limits."+name] += amount.MilliValue()
			}
		}
	}
	return d
}

// Room returns how many times a demand fits into what the namespace's quotas have left, and describes the tightest.
// That is "" if none applies. Quotas with a scope are left to the server.
func (c *Client) Room(ctx context.Context, demand Demand) (times int, tightest string, err error) {
	all, err := quotas.list(ctx, c, metav1.ListOptions{})
	if err != nil {
		return 0, "", fmt.Errorf("read the quotas of %s: %w", c, err)
	}
	times = math.MaxInt
	for _, quota := range all {
		if len(quota.Spec.Scopes) > 0 || quota.Spec.ScopeSelector != nil {
			continue
		}
		for _, name := range slices.Sorted(maps.Keys(demand)) {
			left, limited := quota.Spec.Hard[name]
			left.Sub(quota.Status.Used[name])
			if fits := int(max(left.MilliValue(), 0) / demand[name]); limited && fits < times {
				times = fits
				tightest = fmt.Sprintf("the quota %q has %s of %s left, and each takes %s",
					quota.Name, &left, name, apiresource.NewMilliQuantity(demand[name], left.Format))
			}
		}
	}
	return times, tightest, nil
}
