package dockerapi

import (
	"context"
	"errors"
	"fmt"
	"io"

	cerrdefs "github.com/containerd/errdefs"
	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/pkg/stdcopy"
)

// statusKilled is the exit status of a program that SIGKILL ended.
const statusKilled = 128 + 9

// Container is a running container of the user's own image.
type Container struct {
	engine *Engine
	id     string
	ctx    context.Context
	kill   context.CancelFunc
	ended  chan struct{}
	// status and killed are set before ended is closed.
	status string
	killed bool
}

// StartContainer runs an image that is present, in the host's network, where the brokers' proxies are.
// The container is killed when ctx ends, and removed once it has exited.
func StartContainer(ctx context.Context, image string, args, env []string, log io.Writer) (_ *Container, err error) {
	e, err := Connect(ctx)
	if err != nil {
		return nil, err
	}
	run, labels := NewRun()
	watching, unwatch := context.WithCancel(context.WithoutCancel(ctx))
	remove := func() error {
		defer unwatch()
		return errors.Join(e.RemoveRun(ctx, run), e.Close())
	}
	defer func() {
		if err != nil {
			err = errors.Join(err, remove())
		}
	}()
	c := &Container{engine: e, ended: make(chan struct{})}
	c.id, err = e.Create(ctx, "ordeal-"+run+"-application",
		&container.Config{Image: image, Cmd: args, Env: env, Labels: labels},
		&container.HostConfig{NetworkMode: "host", LogConfig: container.LogConfig{Type: "none"}})
	if cerrdefs.IsNotFound(err) {
		return nil, fmt.Errorf("the image %q is not present; build or pull it first", image)
	}
	if err != nil {
		return nil, err
	}
	stream, err := e.ContainerAttach(ctx, c.id, container.AttachOptions{Stream: true, Stdout: true, Stderr: true})
	if err != nil {
		return nil, err
	}
	exit := e.NextExit(watching, c.id)
	if err := e.Start(ctx, c.id); err != nil {
		stream.Close()
		return nil, err
	}
	c.ctx, c.kill = context.WithCancel(ctx)
	stopKiller := context.AfterFunc(c.ctx, func() {
		killing, cancel := Finishing(ctx)
		defer cancel()
		if e.ContainerKill(killing, c.id, "SIGKILL") != nil {
			stream.Close()
			unwatch()
		}
	})
	go func() {
		defer close(c.ended)
		_, _ = stdcopy.StdCopy(log, log, stream.Reader)
		status, err := exit()
		stopKiller()
		c.kill()
		stream.Close()
		c.killed = status == statusKilled
		c.status = fmt.Sprintf("exit status %d", status)
		if err != nil {
			c.status = "no answer from the Docker daemon: " + err.Error()
		}
		_ = remove() // a later run sweeps what is left
	}()
	return c, nil
}

// Kill sends SIGKILL.
func (c *Container) Kill() { c.kill() }

// Wait returns how the container ended.
func (c *Container) Wait() string {
	<-c.ended
	return c.status
}

// Killed waits for the container's end, and says whether SIGKILL caused it.
func (c *Container) Killed() bool {
	<-c.ended
	return c.killed
}

// Freeze pauses the container, or lets it go on.
func (c *Container) Freeze(frozen bool) error {
	ctx, cancel := Finishing(c.ctx)
	defer cancel()
	if frozen {
		return c.engine.ContainerPause(ctx, c.id)
	}
	return c.engine.ContainerUnpause(ctx, c.id)
}
