package fleet

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/netip"
	"net/rpc"
	"time"

	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/mount"
	"github.com/docker/docker/pkg/stdcopy"
	"github.com/docker/go-connections/nat"

	"github.com/ordeal-harness/ordeal/clusters/internal/agent"
	"github.com/ordeal-harness/ordeal/clusters/internal/image"
)

const agentTimeout = 30 * time.Second

func (f *Fleet) mounts() []mount.Mount {
	return []mount.Mount{{Type: mount.TypeVolume, Source: f.name(), Target: agent.Root, VolumeOptions: &mount.VolumeOptions{NoCopy: true}}}
}

// startHolder gives the node its network namespace, its address and its agent.
func (n *Node) startHolder(ctx context.Context, agentImage image.Image) (err error) {
	f := n.fleet
	config := &container.Config{
		Image: agentImage.ID, Entrypoint: []string{image.AgentPath}, Labels: f.labels,
		Env:       []string{agent.EnvVar + "=1"},
		Hostname:  n.Name(),
		OpenStdin: true, StdinOnce: true, AttachStdin: true, AttachStdout: true, AttachStderr: true,
	}
	host := &container.HostConfig{
		NetworkMode: container.NetworkMode(f.name()),
		Mounts:      f.mounts(),
		CapAdd:      []string{"NET_ADMIN"},
		// A look-up that Docker's resolver cannot answer must not leave the machine.
		DNS:       []string{"127.0.0.1"},
		LogConfig: container.LogConfig{Type: "none"},
	}
	clientPort := nat.Port(fmt.Sprintf("%d/tcp", agent.ClientPort))
	if n.broker {
		config.ExposedPorts = nat.PortSet{clientPort: {}}
		host.PortBindings = nat.PortMap{clientPort: {{HostIP: "127.0.0.1"}}}
	}
	if n.holder, err = f.engine.Create(ctx, f.name()+"-"+n.Name()+"-agent", config, host); err != nil {
		return err
	}
	if err := n.attach(ctx); err != nil {
		return err
	}
	if err := f.engine.Start(ctx, n.holder); err != nil {
		return err
	}
	started, err := f.engine.ContainerInspect(ctx, n.holder)
	if err != nil {
		return err
	}
	if err := n.call(ctx, "Setup", agent.Setup{Subnet: f.subnet, Relay: f.config.Relay}, nil); err != nil {
		return err
	}
	for _, endpoint := range started.NetworkSettings.Networks {
		n.address, _ = netip.ParseAddr(endpoint.IPAddress)
	}
	for _, binding := range started.NetworkSettings.Ports[clientPort] {
		n.published = net.JoinHostPort("127.0.0.1", binding.HostPort)
	}
	if !n.address.IsValid() || n.broker && n.published == "" {
		return errors.New("the daemon gave it no address or no published port")
	}
	close(n.addressed)
	return nil
}

// attach connects to the agent's standard streams.
func (n *Node) attach(ctx context.Context) error {
	stream, err := n.fleet.engine.ContainerAttach(ctx, n.holder, container.AttachOptions{Stream: true, Stdin: true, Stdout: true, Stderr: true})
	if err != nil {
		return err
	}
	replies, stdout := io.Pipe()
	n.agent = rpc.NewClient(struct {
		io.Reader
		io.WriteCloser
	}{replies, stream.Conn})
	n.fleet.watchers.Go(func() {
		var stderr lastWords
		_, _ = stdcopy.StdCopy(stdout, &stderr, stream.Reader)
		err := fmt.Errorf("the agent of %s ended, or the Docker daemon went away. %s", n, stderr)
		stdout.CloseWithError(err)
		if n.fleet.ctx.Err() == nil {
			n.fleet.die(err)
		}
	})
	return nil
}

// lastWords keeps the start of what an agent printed before it died.
type lastWords []byte

func (w *lastWords) Write(p []byte) (int, error) {
	*w = append(*w, p[:min(len(p), max(2000-len(*w), 0))]...)
	return len(p), nil
}

func (n *Node) hangUp() {
	if n.agent != nil {
		_ = n.agent.Close()
	}
}

// call asks the node's agent to do something.
func (n *Node) call(ctx context.Context, method string, args, reply any) error {
	ctx, cancel := context.WithTimeout(ctx, agentTimeout)
	defer cancel()
	if reply == nil {
		reply = new(bool)
	}
	select {
	case done := <-n.agent.Go("Agent."+method, args, reply, nil).Done:
		return done.Error
	case <-ctx.Done():
		return fmt.Errorf("the agent of %s did not answer: %w", n, ctx.Err())
	}
}

// DisruptLinks damages what reaches this node from its peers. The function that it returns heals the link,
// and gives the packets dropped or the bytes held up.
func (n *Node) DisruptLinks(ctx context.Context, peers []int32, link agent.Link) (func(context.Context) (int64, error), error) {
	link.ID = n.fleet.links.Add(1)
	for _, id := range peers {
		link.Peers = append(link.Peers, n.fleet.nodes[id].address)
	}
	if err := n.call(ctx, "Harm", link, nil); err != nil {
		return nil, err
	}
	return func(ctx context.Context) (int64, error) {
		var count int64
		if err := n.call(ctx, "Heal", link, &count); err != nil {
			return 0, err
		}
		return count, nil
	}, nil
}
