package loopback

import (
	"context"
	"fmt"
	"io"
	"slices"
	"sync"

	"github.com/docker/docker/api/types/container"

	"github.com/ordeal-harness/ordeal/clusters/internal/image"
	"github.com/ordeal-harness/ordeal/clusters/internal/sidecar"
	"github.com/ordeal-harness/ordeal/internal/util/dockerapi"
)

// Config describes a Network.
type Config struct {
	// Name and Labels are those of its container, which the caller removes.
	Name   string
	Labels map[string]string
	// In are the ports of Ordeal's loopback that the container reaches, and Out those of its own that Ordeal reaches.
	In, Out []int
	// Note reports a slow step.
	Note func(string)
}

// Network is a network namespace for one container to join.
type Network struct {
	sidecar   *sidecar.Sidecar
	listeners []io.Closer
	// in holds each port that the agent may reach.
	in sync.Map
}

// Start makes a Network. Close must follow, unless it fails.
func Start(ctx context.Context, e *dockerapi.Engine, config Config) (*Network, error) {
	agent, err := image.Agent(ctx, e, config.Note)
	if err != nil {
		return nil, err
	}
	n := &Network{}
	n.sidecar, err = sidecar.Create(ctx, e, sidecar.Config{
		Name: config.Name, Serves: "the application", Agent: agent, Labels: config.Labels, Reaches: n.reaches,
	})
	if err != nil {
		return nil, err
	}
	if err := n.connect(ctx, config); err != nil {
		err = n.sidecar.Explain(err)
		n.Close()
		return nil, err
	}
	return n, nil
}

func (n *Network) connect(ctx context.Context, config Config) error {
	if err := n.sidecar.Start(ctx); err != nil {
		return err
	}
	open := map[uint16]bool{}
	for _, port := range config.In {
		if !slices.Contains(config.Out, port) {
			n.in.Store(uint16(port), true)
			open[uint16(port)] = true
		}
	}
	if err := n.sidecar.Agent.SetPorts(ctx, open); err != nil {
		return fmt.Errorf("open ports in the application's container: %w", err)
	}
	for _, port := range config.Out {
		listener, err := n.sidecar.Agent.Forward(uint16(port))
		if err != nil {
			return fmt.Errorf("open the application's port: %w", err)
		}
		n.listeners = append(n.listeners, listener)
	}
	return nil
}

func (n *Network) reaches(port uint16) bool {
	_, in := n.in.Load(port)
	return in
}

// Mode is the network mode of the container that joins.
func (n *Network) Mode() container.NetworkMode { return n.sidecar.Network() }

// SetOpen makes a port go in, or refuse connections. A port that is closed only on Ordeal's side accepts a
// connection and then resets it, which clients take for another fault than a dead server.
func (n *Network) SetOpen(ctx context.Context, port int, open bool) error {
	n.in.Store(uint16(port), true)
	return n.sidecar.Agent.SetPorts(ctx, map[uint16]bool{uint16(port): open})
}

// Wait returns when no connection can pass any more, after Close or before, and says why.
func (n *Network) Wait() error {
	<-n.sidecar.Ended()
	return n.sidecar.Explain(nil)
}

// Close closes the ports and their connections.
func (n *Network) Close() {
	for _, listener := range n.listeners {
		_ = listener.Close()
	}
	n.sidecar.Close()
}
