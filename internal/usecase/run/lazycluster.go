package run

import (
	"context"
	"sync"
	"time"

	"github.com/ordeal-harness/ordeal/clusters"
)

// reuseTimeout is how long a used cluster gets to show that it is healthy.
const reuseTimeout = 20 * time.Second

// lazyCluster is the cluster of one slot. The first run that asks for it starts it, while the others wait.
type lazyCluster struct {
	mu      sync.Mutex
	cluster *clusters.Cluster
	// failure is that of the start, so that the runs which waited for it do not each try again.
	failure error
	// used says that runs have had the cluster, and that none has it now.
	used bool
	// leftTopics are those of runs that have ended.
	leftTopics []string
}

// get returns the cluster, without the topics of earlier runs. It replaces a used one that is not as good as new.
func (l *lazyCluster) get(ctx context.Context, start func() (*clusters.Cluster, error)) (*clusters.Cluster, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	switch {
	case l.cluster == nil:
	case !l.used:
		_ = l.deleteTopics(ctx) // other runs are on it, and the next that comes tries again
	case !l.reset(ctx):
		l.failure = l.close()
	}
	l.used = false
	if l.cluster == nil && l.failure == nil {
		l.cluster, l.failure = start()
	}
	return l.cluster, l.failure
}

func (l *lazyCluster) reset(ctx context.Context) (ready bool) {
	return l.cluster.Reusable() && l.deleteTopics(ctx) == nil && l.cluster.AwaitHealthy(ctx, reuseTimeout) == nil
}

func (l *lazyCluster) deleteTopics(ctx context.Context) error {
	if len(l.leftTopics) == 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, reuseTimeout)
	defer cancel()
	if err := l.cluster.DeleteTopics(ctx, l.leftTopics); err != nil {
		return err
	}
	l.leftTopics = nil
	return nil
}

// leaveTopics hands over the topics of a run that has ended.
func (l *lazyCluster) leaveTopics(topics []string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.leftTopics = append(l.leftTopics, topics...)
}

// close removes the cluster, if there is one. No run may be using it.
func (l *lazyCluster) close() error {
	if l.cluster == nil {
		return nil
	}
	err := l.cluster.Close()
	l.cluster = nil
	l.leftTopics = nil
	return err
}
