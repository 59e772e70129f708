package clusters

import (
	"context"
	"time"
)

// Spent is the old name of Exhausted.
func (f *ActiveFault) Spent() <-chan struct{} { return f.Exhausted() }

// Forced is the old name of RecoverySteps.
func (c *Cluster) Forced() []string { return c.RecoverySteps() }

// Serves is the old name of Reusable.
func (c *Cluster) Serves(h Host, s Spec, o Options) bool { return c.Reusable(h, s, o) }

// Fit is the old name of TopicDefaults.
func (c *Cluster) Fit(t Topic) Topic { return c.TopicDefaults(t) }

// Ends is the old name of EndOffsets.
func (c *Cluster) Ends(ctx context.Context, p []Partition) []int64 { return c.EndOffsets(ctx, p) }

// Announced is the old name of LoggedVersion.
func (c *Cluster) Announced(ctx context.Context, node int32, since time.Time) (string, error) {
	return c.LoggedVersion(ctx, node, since)
}
