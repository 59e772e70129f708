package kubernetes

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/dustin/go-humanize/english"

	"github.com/ordeal-harness/ordeal/clusters"
	"github.com/ordeal-harness/ordeal/clusters/internal/agent/protocol"
	"github.com/ordeal-harness/ordeal/clusters/internal/nodes"
	"github.com/ordeal-harness/ordeal/internal/util/kubeapi"
	"github.com/ordeal-harness/ordeal/internal/util/wait"
)

const (
	// attempts is how many pods a shard gets at most.
	attempts = 3
	// watchInterval is how often the pods of shards are looked at.
	watchInterval = 500 * time.Millisecond
)

// ShardsConfig describes pods that each run Ordeal.
type ShardsConfig struct {
	// Count is the number of shards, of which at most Parallel run at once.
	Count, Parallel int
	// Nodes is the size of the largest cluster that a shard may start.
	Nodes int
	// Host gives the image of Kafka, which receives the programs.
	Host clusters.Host
	// Image has Ordeal on its PATH. If it is empty, the pods run this very executable, in Kafka's image.
	Image string
	// Account is the pods' service account.
	Account string
	Note    func(string)
}

// Shards are ready to run.
type Shards struct {
	ns       *Namespace
	config   ShardsConfig
	job      kubeapi.JobConfig
	programs programs
	ordeal   string

	// serving counts the pods that Ordeal is busy with, and working those of them that run a shard.
	serving, working atomic.Int32

	mu sync.Mutex
	// tried counts each shard's pods. over holds the shards that are done, or have had their last pod.
	tried map[int]int
	over  map[int]bool
}

// PlanShards checks that shards can run on a host's namespace, and lowers Parallel to what its quota holds. It makes
// nothing.
func PlanShards(ctx context.Context, config ShardsConfig) (*Shards, error) {
	ns, ok := config.Host.Namespace.(*Namespace)
	if !ok {
		return nil, usage("shards run as pods, so --shards needs --cluster %s", clusters.Kubernetes)
	}
	s := &Shards{ns: ns, config: config, ordeal: ordealFile, tried: map[int]int{}, over: map[int]bool{}}
	if config.Image == "" {
		if err := checkSendable(); err != nil {
			return nil, usage("%w; name an image that has Ordeal with --shard-image", err)
		}
		s.programs.ordeal, s.ordeal = ownExecutable, protocol.Root+"/"+ordealFile
	}
	name := kubeapi.NewName("shards")
	kafka := ns.imageOf(config.Host)
	s.job = kubeapi.JobConfig{
		Name: name, Pod: shardPod(name, kafka, cmp.Or(config.Image, kafka), config.Account),
		Count: config.Count, Parallel: min(config.Parallel, config.Count), Retries: attempts - 1,
	}
	refusal, err := ns.client.Refusal(ctx, s.job.Pod)
	if err != nil {
		return nil, err
	}
	if refusal != "" {
		return nil, usage("%s admits no pod of a shard: %s. `ordeal role` makes the service account %q",
			ns, refusal, DefaultAccount)
	}
	cluster := ns.clusterDemand(cmp.Or(config.Nodes, clusters.UsualNodes))
	fit, tightest, err := ns.client.Room(ctx, cluster.AddJob(s.job.Pod.Spec, 1))
	switch {
	case err != nil:
		return nil, err
	case fit == 0:
		return nil, fmt.Errorf("%s has no room for a shard and its cluster: %s", ns, tightest)
	case fit < s.job.Parallel:
		s.job.Parallel = fit
		config.Note(fmt.Sprintf("only %d of the shards can run at once: %s", fit, tightest))
	}
	return s, nil
}

func (ns *Namespace) imageOf(h clusters.Host) string {
	return cmp.Or(h.Image, ns.Image(cmp.Or(h.Kafka, clusters.DefaultKafka)))
}

// clusterDemand is that of a cluster of so many nodes.
func (ns *Namespace) clusterDemand(size int) kubeapi.Demand {
	return kubeapi.Demand{}.AddJob(nodePod("", nodes.Config{}, []string{""}, false).Spec, size)
}

// Intent adds to that of the namespace.
func (s *Shards) Intent() string {
	return fmt.Sprintf("  a Job of %s, %d at once, each with a cluster, and a pod that runs Ordeal as the "+
		"service account %q and requests %s CPU and %s of memory",
		english.Plural(s.job.Count, "shard", ""), s.job.Parallel, s.config.Account, shardCPU, shardMemory)
}

// Run gives each pod to work, with its shard and the attempt, both counted from 1. If work returns false, the shard
// gets another pod, unless that was its last. Run returns when no shard is left to run or ctx has ended, and after
// every work has. So no error does not mean that all shards are done.
func (s *Shards) Run(ctx context.Context, work func(shard, attempt int, w *Worker) (done bool)) error {
	g, err := s.ns.startGroup(ctx, s.job, &s.programs)
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancelCause(ctx)
	var serving sync.WaitGroup
	seen := map[string]bool{}
	for ctx.Err() == nil && !s.settled() {
		pods, err := g.Pods(ctx)
		if s.serving.Load() == 0 { // so a quota that stays used up, or a Job that is gone, ends the run
			pods, err = g.AwaitPods(ctx, 1, seen)
		}
		if err != nil && !s.settled() {
			stop(err)
		}
		for _, found := range pods {
			if !seen[found.Name] {
				seen[found.Name] = true
				p := &pod{group: g, name: found.Name}
				s.serving.Add(1)
				serving.Go(func() {
					defer s.serving.Add(-1)
					s.serve(ctx, p, kubeapi.Index(&found)+1, work, stop)
				})
			}
		}
		wait.For(ctx, watchInterval)
	}
	err = context.Cause(ctx)
	stop(nil)
	serving.Wait()
	return errors.Join(err, g.Close())
}

func (s *Shards) settled() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.over) == s.job.Count
}

// serve calls fail if the pod cannot start, and no other is at work that could make room for it.
func (s *Shards) serve(ctx context.Context, p *pod, shard int, work func(int, int, *Worker) bool, fail func(error)) {
	defer p.disconnect()
	err := p.connect(ctx)
	for isStuck(err) && s.working.Load() > 0 && p.group.Fate(ctx, p.name) == "" {
		err = p.connect(ctx)
	}
	switch {
	case ctx.Err() != nil:
		return
	case isStuck(err) && s.working.Load() == 0, errors.Is(err, errNotSendable):
		fail(err)
		return
	}
	s.mu.Lock()
	s.tried[shard]++
	attempt, done := s.tried[shard], s.over[shard] // a pod that is deleted just after its work gets a successor too
	s.mu.Unlock()
	if err != nil {
		s.config.Note(fmt.Sprintf("shard %d did not begin: %v", shard, err))
	} else if !done {
		s.working.Add(1)
		defer s.working.Add(-1)
		done = work(shard, attempt, &Worker{ctx: ctx, pod: p, ordeal: s.ordeal})
	}
	if done && err == nil {
		_ = p.containers[0].Write(ctx, protocol.Files{protocol.DoneFile: nil}) // or else it gets a successor
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if done || attempt == attempts {
		s.over[shard] = true
	}
}
