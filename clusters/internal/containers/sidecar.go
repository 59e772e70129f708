package containers

import (
	"context"
	"net/netip"

	"github.com/docker/docker/api/types/container"

	"github.com/ordeal-harness/ordeal/clusters/internal/agent"
	"github.com/ordeal-harness/ordeal/clusters/internal/agent/protocol"
	"github.com/ordeal-harness/ordeal/clusters/internal/nodeconfig"
	"github.com/ordeal-harness/ordeal/clusters/internal/nodes"
	"github.com/ordeal-harness/ordeal/clusters/internal/sidecar"
	"github.com/ordeal-harness/ordeal/internal/util/dockerapi"
)

// host is the sidecar of one node.
type host struct {
	runtime *runtime
	node    nodeconfig.Node
	// sidecar is set before created is closed, and its agent and address before ready is.
	sidecar        *sidecar.Sidecar
	address        netip.Addr
	created, ready chan struct{}
}

// startSidecar gives the node its network namespace, its address and its agent.
func (h *host) startSidecar(ctx context.Context, lost func(error)) (err error) {
	r, n := h.runtime, h.node
	h.sidecar, err = sidecar.Create(ctx, r.engine, sidecar.Config{
		Name: r.name() + "-" + n.Name() + "-agent", Serves: n.String(), Hostname: n.Name(),
		Agent: r.agent, Labels: r.labels,
		Host: container.HostConfig{
			NetworkMode: container.NetworkMode(r.name()),
			Mounts:      h.mounts(),
			CapAdd:      []string{"NET_ADMIN"},
			// A look-up that Docker's resolver cannot answer must not leave the machine.
			DNS: []string{"127.0.0.1"},
		},
	})
	if err != nil {
		return NeedsContainer.unmet(err)
	}
	close(h.created)
	if err := h.sidecar.Start(ctx); err != nil {
		return NeedsContainer.unmet(err)
	}
	if err := h.setUp(ctx); err != nil {
		return err
	}
	r.watchers.Go(func() {
		<-h.sidecar.Ended()
		if r.ctx.Err() == nil {
			lost(h.sidecar.Explain(nil))
		}
	})
	close(h.ready)
	return nil
}

func (h *host) setUp(ctx context.Context) error {
	config, agent := h.runtime.config, h.sidecar.Agent
	machine, err := agent.Describe(ctx)
	if err != nil {
		return NeedsContainer.unmet(h.sidecar.Explain(err))
	}
	h.address = machine.Address.Addr()
	if err := agent.Setup(ctx, protocol.Setup{Subnet: machine.Address, Relay: config.Relay}); err != nil {
		return NeedsRules.unmet(err)
	}
	if config.Syncs {
		if err := agent.GateSyncs(ctx, nodes.GateFile(h.node)); err != nil {
			return NeedsSyncs.unmet(err)
		}
	}
	if h.node.ID == config.Controllers[0] { // no JVM starts before this node is ready
		return NeedsMemory.unmet(dockerapi.CheckMemory(machine.AvailableMemory, h.runtime.size))
	}
	return nil
}

func (h *host) Ready(ctx context.Context) (*agent.Client, netip.Addr, error) {
	if err := nodes.Await(ctx, h.ready); err != nil {
		return nil, netip.Addr{}, err
	}
	return h.sidecar.Agent, h.address, nil
}
