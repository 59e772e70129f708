package containers

import (
	"context"
	"net"

	"github.com/docker/docker/api/types/container"

	"github.com/ordeal-harness/ordeal/clusters/internal/agent"
	"github.com/ordeal-harness/ordeal/clusters/internal/agent/protocol"
	"github.com/ordeal-harness/ordeal/clusters/internal/sidecar"
	"github.com/ordeal-harness/ordeal/internal/util/dockerapi"
)

// startSidecar gives the node its network namespace, its address and its agent.
func (n *Node) startSidecar(ctx context.Context) (err error) {
	c := n.cluster
	n.sidecar, err = sidecar.Create(ctx, c.engine, sidecar.Config{
		Name: c.name() + "-" + n.Name() + "-agent", Serves: n.String(), Hostname: n.Name(),
		Agent: c.config.Agent, Labels: c.labels,
		Host: container.HostConfig{
			NetworkMode: container.NetworkMode(c.name()),
			Mounts:      n.mounts(),
			CapAdd:      []string{"NET_ADMIN"},
			// A look-up that Docker's resolver cannot answer must not leave the machine.
			DNS: []string{"127.0.0.1"},
		},
	})
	if err != nil {
		return NeedsContainer.unmet(err)
	}
	close(n.created)
	if err := n.sidecar.Start(ctx); err != nil {
		return NeedsContainer.unmet(err)
	}
	n.agent = n.sidecar.Agent
	if err := n.setUp(ctx); err != nil {
		return err
	}
	c.watchers.Go(func() {
		<-n.sidecar.Ended()
		if c.ctx.Err() == nil {
			c.die(n.sidecar.Explain(nil))
		}
	})
	close(n.addressed)
	return nil
}

func (n *Node) setUp(ctx context.Context) error {
	c := n.cluster
	machine, err := n.agent.Describe(ctx)
	if err != nil {
		return NeedsContainer.unmet(n.sidecar.Explain(err))
	}
	n.address = machine.Address.Addr()
	if err := n.agent.Setup(ctx, protocol.Setup{Subnet: machine.Address, Relay: c.config.Relay}); err != nil {
		return NeedsRules.unmet(err)
	}
	if c.config.Syncs {
		if err := n.agent.GateSyncs(ctx, n.gateFile()); err != nil {
			return NeedsSyncs.unmet(err)
		}
	}
	if n == c.firstController() { // no JVM starts before this node has its address
		return NeedsMemory.unmet(dockerapi.CheckMemory(machine.AvailableMemory, c.size))
	}
	return nil
}

// Dial connects to a broker's client listener. It is refused while the JVM is down.
func (n *Node) Dial(ctx context.Context) (net.Conn, error) {
	return n.agent.Dial(ctx, protocol.ClientPort)
}

// DisruptLinks starts a fault in the traffic that reaches this node from its peers.
func (n *Node) DisruptLinks(ctx context.Context, peers []int32, link protocol.Link) (agent.HealFunc, error) {
	for _, id := range peers {
		link.Peers = append(link.Peers, n.cluster.nodes[id].address)
	}
	return n.agent.DisruptLink(ctx, link)
}
