package containers

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/netip"

	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/pkg/stdcopy"
	"github.com/docker/go-connections/nat"

	"github.com/ordeal-harness/ordeal/clusters/internal/agent"
	"github.com/ordeal-harness/ordeal/clusters/internal/agent/protocol"
	"github.com/ordeal-harness/ordeal/clusters/internal/image"
)

// startSidecar gives the node its network namespace, its address and its agent.
func (n *Node) startSidecar(ctx context.Context) (err error) {
	c := n.cluster
	config := &container.Config{
		Image: c.config.Agent.ID, Entrypoint: []string{image.AgentPath}, Labels: c.labels,
		Hostname:  n.Name(),
		OpenStdin: true, StdinOnce: true, AttachStdin: true, AttachStdout: true, AttachStderr: true,
	}
	host := &container.HostConfig{
		NetworkMode: container.NetworkMode(c.name()),
		Mounts:      c.mounts(),
		CapAdd:      []string{"NET_ADMIN"},
		// A look-up that Docker's resolver cannot answer must not leave the machine.
		DNS:       []string{"127.0.0.1"},
		LogConfig: container.LogConfig{Type: "none"},
	}
	clientPort := nat.Port(fmt.Sprintf("%d/tcp", protocol.ClientPort))
	if n.isBroker() {
		config.ExposedPorts = nat.PortSet{clientPort: {}}
		host.PortBindings = nat.PortMap{clientPort: {{HostIP: "127.0.0.1"}}}
	}
	n.sidecar, err = c.engine.Create(ctx, c.name()+"-"+n.Name()+"-agent", config, host)
	if err != nil {
		return err
	}
	if err := n.attach(ctx); err != nil {
		return err
	}
	if err := c.engine.Start(ctx, n.sidecar); err != nil {
		return err
	}
	started, err := c.engine.ContainerInspect(ctx, n.sidecar)
	if err != nil {
		return err
	}
	if err := n.agent.Setup(ctx, protocol.Setup{Subnet: c.subnet, Relay: c.config.Relay}); err != nil {
		return err
	}
	for _, endpoint := range started.NetworkSettings.Networks {
		n.address, _ = netip.ParseAddr(endpoint.IPAddress)
	}
	for _, binding := range started.NetworkSettings.Ports[clientPort] {
		n.published = net.JoinHostPort("127.0.0.1", binding.HostPort)
	}
	if !n.address.IsValid() || n.isBroker() && n.published == "" {
		return errors.New("the daemon gave it no address or no published port")
	}
	close(n.addressed)
	return nil
}

// attach connects to the agent's standard streams.
func (n *Node) attach(ctx context.Context) error {
	streams := container.AttachOptions{Stream: true, Stdin: true, Stdout: true, Stderr: true}
	stream, err := n.cluster.engine.ContainerAttach(ctx, n.sidecar, streams)
	if err != nil {
		return err
	}
	replies, stdout := io.Pipe()
	n.agent = agent.NewClient(n.String(), stream.Conn, replies)
	n.cluster.watchers.Go(func() {
		var stderr headBuffer
		_, _ = stdcopy.StdCopy(stdout, &stderr, stream.Reader)
		err := fmt.Errorf("the agent of %s ended, or the Docker daemon went away. %s", n, stderr)
		stdout.CloseWithError(err)
		if n.cluster.ctx.Err() == nil {
			n.cluster.die(err)
		}
	})
	return nil
}

// headBuffer keeps the first 2000 bytes that are written to it, which hold the reason for a crash.
type headBuffer []byte

func (w *headBuffer) Write(p []byte) (int, error) {
	*w = append(*w, p[:min(len(p), max(2000-len(*w), 0))]...)
	return len(p), nil
}

func (n *Node) closeAgent() {
	if n.agent != nil {
		_ = n.agent.Close()
	}
}

// DisruptLinks starts a fault in the traffic that reaches this node from its peers.
func (n *Node) DisruptLinks(ctx context.Context, peers []int32, link protocol.Link) (agent.HealFunc, error) {
	for _, id := range peers {
		link.Peers = append(link.Peers, n.cluster.nodes[id].address)
	}
	return n.agent.DisruptLink(ctx, link)
}
