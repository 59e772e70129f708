package sidecar

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"

	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/pkg/stdcopy"

	"github.com/ordeal-harness/ordeal/clusters/internal/agent"
	"github.com/ordeal-harness/ordeal/clusters/internal/image"
	"github.com/ordeal-harness/ordeal/internal/util/dockerapi"
)

// Config describes a sidecar.
type Config struct {
	// Name is the container's. Serves is what messages call the thing that it runs beside.
	Name, Serves string
	Hostname     string
	Agent        image.Image
	Labels       map[string]string
	// Host holds its network, mounts and capabilities.
	Host container.HostConfig
	// Reaches says which ports of Ordeal's loopback it may connect to. If it is nil, there are none.
	Reaches func(port uint16) bool
}

// Sidecar is a container of the agent. Its maker removes it, with the rest of the run.
type Sidecar struct {
	// Agent is set by Start.
	Agent *agent.Client

	engine *dockerapi.Engine
	config Config
	id     string
	// stderr is complete once ended is closed.
	stderr headBuffer
	ended  chan struct{}
}

// Create makes the container, so that those which join it can be made while it starts.
func Create(ctx context.Context, e *dockerapi.Engine, config Config) (_ *Sidecar, err error) {
	if config.Reaches == nil {
		config.Reaches = func(uint16) bool { return false }
	}
	labels := map[string]string{dockerapi.SidecarLabel: "true"}
	maps.Copy(labels, config.Labels)
	// Its output is the clients' traffic, which a log would write to the daemon's disk.
	config.Host.LogConfig = container.LogConfig{Type: "none"}
	s := &Sidecar{engine: e, config: config, ended: make(chan struct{})}
	s.id, err = e.Create(ctx, config.Name, &container.Config{
		Image: config.Agent.ID, Entrypoint: []string{image.AgentPath}, Labels: labels, Hostname: config.Hostname,
		OpenStdin: true, StdinOnce: true, AttachStdin: true, AttachStdout: true, AttachStderr: true,
	}, &config.Host)
	if err != nil {
		return nil, err
	}
	return s, nil
}

// ID is the container's.
func (s *Sidecar) ID() string { return s.id }

// Network is the network mode of a container that joins this one.
func (s *Sidecar) Network() container.NetworkMode { return container.NetworkMode("container:" + s.id) }

// Start connects to the agent's standard streams, and starts it. Close must follow, even after an error.
func (s *Sidecar) Start(ctx context.Context) error {
	stream, err := s.engine.Attach(ctx, s.id, true)
	if err != nil {
		// Podman sets the network up for an attach, whose error has only a status. That of a start has the reason.
		return cmp.Or(s.engine.Start(ctx, s.id), fmt.Errorf("attach: %w", err))
	}
	replies, stdout := io.Pipe()
	s.Agent, err = agent.NewClient(s.config.Serves, streams{stream.Conn, replies}, s.config.Reaches)
	if err != nil {
		stream.Close()
		return fmt.Errorf("attach: %w", err)
	}
	go func() {
		_, _ = stdcopy.StdCopy(stdout, &s.stderr, stream.Reader)
		close(s.ended)
		_ = stdout.Close()
	}()
	return s.engine.Start(ctx, s.id)
}

// Ended is closed when a sidecar that has started is out of reach, after Close or by itself.
func (s *Sidecar) Ended() <-chan struct{} { return s.ended }

// Explain returns the end of the agent, with its last words, in place of an error that this has caused.
func (s *Sidecar) Explain(err error) error {
	select {
	case <-s.ended:
		return fmt.Errorf("the agent of %s ended, or the Docker daemon went away. %s", s.config.Serves, s.stderr)
	default:
		return err
	}
}

// Close makes the agent exit.
func (s *Sidecar) Close() {
	if s.Agent != nil {
		_ = s.Agent.Close()
		<-s.ended
	}
}

// streams are the agent's standard input and output.
type streams struct {
	io.WriteCloser
	*io.PipeReader
}

func (s streams) Close() error {
	_ = s.PipeReader.Close()
	return s.WriteCloser.Close()
}

// headBuffer keeps the first 2000 bytes that are written to it, which hold the reason for a crash.
type headBuffer []byte

func (w *headBuffer) Write(p []byte) (int, error) {
	*w = append(*w, p[:min(len(p), max(2000-len(*w), 0))]...)
	return len(p), nil
}
