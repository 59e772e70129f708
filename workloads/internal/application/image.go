package application

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	cerrdefs "github.com/containerd/errdefs"
	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/pkg/stdcopy"

	"github.com/ordeal-harness/ordeal/clusters/loopback"
	"github.com/ordeal-harness/ordeal/internal/util/dockerapi"
	"github.com/ordeal-harness/ordeal/internal/util/wait"
)

// statusKilled is the exit status of a program that SIGKILL ended.
const statusKilled = 128 + 9

var errCutOff = errors.New("its container lost the way to Ordeal's ports")

// imageRun describes one instance of an image.
type imageRun struct {
	Image string
	// Args, if there are any, replace the image's own command.
	Args, Env []string
	Log       io.Writer
	// In are ports of Ordeal's loopback that the container reaches at its own, besides those that portsIn finds. Out
	// are the container's ports that Ordeal reaches at its own.
	In, Out []int
	// Watch, if set, reports ports that go in as they open and close, beginning with their state now.
	Watch func(report func(port int, open bool)) (stop func())
}

// imageProcess is a running container of the user's own image.
type imageProcess struct {
	engine *dockerapi.Engine
	run    string
	id     string
	// undo holds what remove does first, last step first.
	undo  []func()
	ctx   context.Context
	kill  context.CancelCauseFunc
	ended chan struct{}
	// status and killed are set before ended is closed.
	status string
	killed bool
}

// startImage runs an image that is present. The container is killed when ctx ends, and removed once it has exited.
func startImage(ctx context.Context, r imageRun) (*imageProcess, error) {
	e, err := dockerapi.Connect(ctx)
	if err != nil {
		return nil, err
	}
	p := &imageProcess{engine: e, ended: make(chan struct{})}
	p.ctx, p.kill = context.WithCancelCause(ctx)
	err = p.create(r)
	if err == nil {
		err = p.launch(r.Log)
	}
	if err != nil {
		return nil, errors.Join(err, p.remove())
	}
	return p, nil
}

func (p *imageProcess) create(r imageRun) error {
	run, labels := dockerapi.NewRun()
	p.run = run
	name := "ordeal-" + run + "-application"
	found, err := p.engine.ImageInspect(p.ctx, r.Image)
	if cerrdefs.IsNotFound(err) {
		return fmt.Errorf("the image %q is not present; build or pull it first", r.Image)
	}
	if err != nil {
		return err
	}
	settings := slices.Concat(r.Args, r.Env)
	if found.Config != nil {
		settings = slices.Concat(settings, found.Config.Env, found.Config.Entrypoint, found.Config.Cmd)
	}
	network, err := loopback.Start(p.ctx, p.engine, loopback.Config{
		Name: name + "-agent", Labels: labels, In: slices.Concat(r.In, portsIn(settings)), Out: r.Out,
		Note: func(text string) { _, _ = fmt.Fprintln(r.Log, "ordeal:", text) },
	})
	if err != nil {
		return err
	}
	p.undo = append(p.undo, network.Close)
	// An instance that went on without its ports would be blamed for a stall.
	go func() { p.cutOff(network.Wait()) }()
	if r.Watch != nil {
		p.undo = append(p.undo, r.Watch(func(port int, open bool) {
			if err := network.SetOpen(p.ctx, port, open); err != nil {
				p.cutOff(err)
			}
		}))
	}
	p.id, err = p.engine.Create(p.ctx, name,
		&container.Config{Image: r.Image, Cmd: r.Args, Env: r.Env, Labels: labels},
		&container.HostConfig{NetworkMode: network.Mode(), LogConfig: container.LogConfig{Type: "none"}})
	return err
}

// launch starts the container, and watches it until it has ended and is removed.
func (p *imageProcess) launch(log io.Writer) error {
	output, err := p.engine.Attach(p.ctx, p.id, false)
	if err != nil {
		return err
	}
	watching, unwatch := context.WithCancel(context.WithoutCancel(p.ctx))
	p.undo = append(p.undo, output.Close, unwatch)
	exit := p.engine.NextExit(watching, p.id)
	if err := p.engine.Start(p.ctx, p.id); err != nil {
		return err
	}
	stopKiller := context.AfterFunc(p.ctx, func() {
		if p.signal("SIGKILL") != nil {
			wait.For(watching, time.Second) // it may have just exited, and then its status is on the way
			output.Close()
			unwatch()
		}
	})
	go func() {
		defer close(p.ended)
		_, _ = stdcopy.StdCopy(log, log, output.Reader)
		status, err := exit()
		stopKiller()
		p.killed = status == statusKilled
		p.status = fmt.Sprintf("exit status %d", status)
		if err != nil {
			p.status = "no answer from the Docker daemon: " + err.Error()
		}
		if cause := context.Cause(p.ctx); errors.Is(cause, errCutOff) {
			p.killed = false
			p.status = cause.Error()
		}
		_ = p.remove() // a later run sweeps what is left
	}()
	return nil
}

func (p *imageProcess) cutOff(why error) { p.kill(fmt.Errorf("%w: %w", errCutOff, why)) }

func (p *imageProcess) remove() error {
	p.Kill()
	for _, undo := range slices.Backward(p.undo) {
		undo()
	}
	return errors.Join(p.engine.RemoveRun(p.ctx, p.run), p.engine.Close())
}

func (p *imageProcess) signal(name string) error {
	ctx, cancel := dockerapi.Finishing(p.ctx)
	defer cancel()
	return p.engine.ContainerKill(ctx, p.id, name)
}

// Kill sends SIGKILL.
func (p *imageProcess) Kill() { p.kill(nil) }

// Terminate sends SIGTERM. A container that has exited needs none.
func (p *imageProcess) Terminate() { _ = p.signal("SIGTERM") }

// Wait returns how the container ended.
func (p *imageProcess) Wait() string {
	<-p.ended
	return p.status
}

// Killed waits for the container's end, and says whether SIGKILL caused it.
func (p *imageProcess) Killed() bool {
	<-p.ended
	return p.killed
}

// Freeze pauses the container, or lets it go on.
func (p *imageProcess) Freeze(frozen bool) error {
	ctx, cancel := dockerapi.Finishing(p.ctx)
	defer cancel()
	if frozen {
		return p.engine.ContainerPause(ctx, p.id)
	}
	return p.engine.ContainerUnpause(ctx, p.id)
}
