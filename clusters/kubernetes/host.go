package kubernetes

import (
	"context"
	"fmt"
	"io"
	"net/netip"
	"slices"
	"time"

	"github.com/ordeal-harness/ordeal/clusters/internal/agent"
	"github.com/ordeal-harness/ordeal/clusters/internal/agent/protocol"
	"github.com/ordeal-harness/ordeal/clusters/internal/image"
	"github.com/ordeal-harness/ordeal/clusters/internal/nodeconfig"
	"github.com/ordeal-harness/ordeal/clusters/internal/nodes"
)

// host is the pod of one node.
type host struct {
	node    nodeconfig.Node
	pod     *pod
	address netip.Addr
	ready   chan struct{}
}

func newHost(n nodeconfig.Node, p *pod) (*host, error) {
	for _, ip := range p.found.Status.PodIPs {
		if address, err := netip.ParseAddr(ip.IP); err == nil && address.Is4() {
			return &host{node: n, pod: p, address: address, ready: make(chan struct{})}, nil
		}
	}
	return nil, fmt.Errorf("the pod %s has no IPv4 address, which Ordeal's nodes need", p.name)
}

func (h *host) Ready(ctx context.Context) (*agent.Client, netip.Addr, error) {
	return h.pod.containers[0].Client, h.address, nodes.Await(ctx, h.ready)
}

func (h *host) Create(_ context.Context, _ string, from image.Image, command nodes.Command) (nodes.Program, error) {
	i := slices.IndexFunc(h.pod.containers, func(c *container) bool { return c.image == from.Name })
	if i < 0 {
		return nil, fmt.Errorf("the pod of %s has no container of %s", h.node, from.Name)
	}
	p := &program{host: h, container: h.pod.containers[i], argv: command(h.pod.architecture)}
	_, _ = fmt.Fprintf(&p.log, "This runs in the pod %s, on %s.\n", h.pod.name, h.pod.found.Spec.NodeName)
	return p, nil
}

// program is a command that a container's agent runs.
type program struct {
	host      *host
	container *container
	argv      []string
	// process is that of the last start.
	process *agent.Process
	// log is kept on this side, where it outlives the pod, and has the times of Ordeal's own clock.
	log timedLog
}

func (p *program) Start(ctx, watching context.Context) (func() (int, error), error) {
	process, err := p.container.Start(context.WithoutCancel(ctx), protocol.Command{Argv: p.argv})
	if err != nil {
		return nil, err
	}
	p.process = process
	return func() (int, error) {
		status, err := process.Wait(watching, &p.log)
		if err != nil && watching.Err() == nil {
			err = p.host.pod.explain(watching, p.container)
		}
		return status, err
	}, nil
}

func (p *program) Signal(ctx context.Context, name string) error { return p.process.Signal(ctx, name) }

func (p *program) Freeze(ctx context.Context, frozen bool) error {
	if frozen {
		return p.Signal(ctx, "SIGSTOP")
	}
	return p.Signal(ctx, "SIGCONT")
}

func (p *program) Frozen(ctx context.Context) (bool, error) {
	if p.process == nil {
		return false, nil
	}
	return p.process.Stopped(ctx)
}

func (p *program) Log(_ context.Context, since time.Time, w io.Writer) error {
	return p.log.copy(since, w)
}

func (p *program) Tail(context.Context) string { return p.log.tail() }
