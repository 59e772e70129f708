package kubernetes

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/ordeal-harness/ordeal/clusters"
	"github.com/ordeal-harness/ordeal/clusters/internal/agent/protocol"
	"github.com/ordeal-harness/ordeal/clusters/internal/nodes"
	"github.com/ordeal-harness/ordeal/internal/util/kubeapi"
)

// nodePods are the pods of one Kafka cluster.
type nodePods struct {
	group    *group
	config   nodes.Config
	netAdmin bool
	pods     []*pod
	hosts    map[int32]*host

	// ctx lasts until Close, and bounds the goroutines in watchers.
	ctx      context.Context
	cancel   context.CancelFunc
	watchers sync.WaitGroup
}

// StartPods gives each node of a cluster a pod that can run any of the images. It also returns the id of the first.
func (ns *Namespace) StartPods(
	ctx context.Context, config nodes.Config, images []string,
) (_ nodes.Runtime, imageID string, err error) {
	r, err := ns.startPods(ctx, config, images)
	if err != nil {
		return nil, "", unusable(err)
	}
	var places []string
	for _, n := range config.Nodes() {
		places = append(places, fmt.Sprintf("%s on %s", n, r.hosts[n.ID].pod.found.Spec.NodeName))
	}
	config.Note("the pods run " + strings.Join(places, ", "))
	return r, r.hosts[config.Controllers[0]].pod.containers[0].imageID, nil
}

func (ns *Namespace) startPods(ctx context.Context, config nodes.Config, images []string) (*nodePods, error) {
	name := kubeapi.NewName("kafka")
	count := len(config.Nodes())
	g, err := ns.startGroup(ctx, kubeapi.JobConfig{
		Name: name, Pod: nodePod(name, config, images, ns.AllowsNetAdmin()), Count: count, Parallel: count,
	}, &ns.agents)
	if err != nil {
		return nil, err
	}
	r := &nodePods{group: g, config: config, netAdmin: ns.AllowsNetAdmin(), hosts: map[int32]*host{}}
	r.ctx, r.cancel = context.WithCancel(context.WithoutCancel(ctx))
	if err := r.connect(ctx); err != nil {
		return nil, errors.Join(err, r.Close())
	}
	return r, nil
}

func (r *nodePods) connect(ctx context.Context) error {
	wanted := r.config.Nodes()
	made, err := r.group.AwaitPods(ctx, len(wanted), nil)
	if err != nil {
		return err
	}
	steps, ctx := errgroup.WithContext(ctx)
	for _, found := range made {
		p := &pod{group: r.group, name: found.Name}
		r.pods = append(r.pods, p)
		steps.Go(func() error { return p.connect(ctx) })
	}
	if err := steps.Wait(); err != nil {
		return err
	}
	for i, p := range spread(r.pods)[:len(wanted)] {
		if r.hosts[wanted[i].ID], err = newHost(wanted[i], p); err != nil {
			return err
		}
	}
	return nil
}

// spread puts one pod of each machine first. Brokers get the first pods, and so are on as many machines as can be.
func spread(pods []*pod) []*pod {
	turn := map[*pod]int{}
	taken := map[string]int{}
	for _, p := range pods {
		turn[p] = taken[p.found.Spec.NodeName]
		taken[p.found.Spec.NodeName]++
	}
	return slices.SortedStableFunc(slices.Values(pods), func(a, b *pod) int { return cmp.Compare(turn[a], turn[b]) })
}

func (r *nodePods) Host(id int32) nodes.Host { return r.hosts[id] }

func (r *nodePods) Prepare(ctx context.Context, lost func(error)) error {
	setup := protocol.Setup{Relay: r.config.Relay, Peers: r.peers()}
	var steps errgroup.Group
	for _, h := range r.hosts {
		steps.Go(func() error { return r.setUp(ctx, h, setup) })
		for _, c := range h.pod.containers {
			r.watchers.Go(func() {
				<-c.stream.ended
				if r.ctx.Err() == nil {
					lost(fmt.Errorf("%s is gone: %w", h.node, h.pod.explain(r.ctx, c)))
				}
			})
		}
	}
	return steps.Wait()
}

// peers are the addresses that rules confine each node to. Without NET_ADMIN there are no rules.
func (r *nodePods) peers() (addresses []netip.Addr) {
	for _, h := range r.hosts {
		if r.netAdmin {
			addresses = append(addresses, h.address)
		}
	}
	return addresses
}

func (r *nodePods) setUp(ctx context.Context, h *host, setup protocol.Setup) error {
	first := h.pod.containers[0]
	machine := h.pod.found.Spec.NodeName
	if err := first.Setup(ctx, setup); err != nil {
		select {
		case <-first.stream.ended:
			return h.pod.explain(ctx, first)
		default:
			return fmt.Errorf("a pod on %s cannot set nftables rules; its kernel needs nf_tables: %w", machine, err)
		}
	}
	if r.config.Syncs {
		if err := first.GateSyncs(ctx, nodes.GateFile(h.node)); err != nil {
			return &clusters.UnsupportedError{Err: fmt.Errorf("a pod on %s cannot intercept its own flushes: %w. "+
				"slow-disk and disk-error need seccomp's user notification, of Linux 5.5 or later", machine, err)}
		}
	}
	close(h.ready)
	return nil
}

func (r *nodePods) Close() error {
	r.cancel()
	for _, p := range r.pods {
		p.disconnect()
	}
	r.watchers.Wait()
	return r.group.Close()
}
