package clusters

import (
	"context"
	"errors"
	"fmt"

	"golang.org/x/sync/errgroup"

	"github.com/ordeal-harness/ordeal/clusters/internal/containers"
	"github.com/ordeal-harness/ordeal/clusters/internal/image"
	"github.com/ordeal-harness/ordeal/internal/util/dockerapi"
)

// FindDocker returns nil if a Docker daemon answers, and otherwise says where it looked.
func FindDocker(ctx context.Context) error {
	e, err := dockerapi.Connect(ctx)
	if err != nil {
		return err
	}
	return e.Close()
}

func (*dockerBackend) probe(ctx context.Context) error { return FindDocker(ctx) }

func (*dockerBackend) absence(err error) string {
	if errors.Is(err, dockerapi.ErrNoDaemon) {
		return dockerapi.ErrNoDaemon.Error()
	}
	return ""
}

func (*dockerBackend) room(ctx context.Context) (cores, nodes int, err error) {
	e, err := dockerapi.Connect(ctx)
	if err != nil {
		return 0, 0, unusable(ctx, err)
	}
	defer e.Close()
	cores, nodes, err = e.Room(ctx)
	return cores, nodes, unusable(ctx, err)
}

// unusable marks an error, which may be nil, as one that any run would meet, unless an interrupt caused it.
func unusable(ctx context.Context, err error) error {
	if err == nil || ctx.Err() != nil {
		return err
	}
	return &UnusableError{Err: err}
}

// daemonAtFault says whether a start failed for a reason that has nothing to do with Kafka or its image.
func daemonAtFault(err error) bool {
	_, unmet := errors.AsType[*containers.UnmetError](err)
	return unmet || errors.Is(err, dockerapi.ErrHung)
}

// classify marks the error of a start if any other scenario would meet it too.
func (d *dockerBackend) classify(ctx context.Context, err error) error {
	unmet, named := errors.AsType[*containers.UnmetError](err)
	if named && unmet.Need == containers.NeedsSyncs {
		return &UnsupportedError{Err: err}
	}
	smallerMayFit := named && unmet.Need == containers.NeedsMemory && d.size() > UsualNodes
	if daemonAtFault(err) && !smallerMayFit {
		return unusable(ctx, err)
	}
	return err
}

// prepareDaemon connects to it, removes what dead runs left, and returns the agent's image.
func (d *dockerBackend) prepareDaemon(ctx context.Context) (agentImage image.Image, err error) {
	d.engine, err = dockerapi.Connect(ctx)
	if err != nil {
		return image.Image{}, unusable(ctx, err)
	}
	steps, stepsCtx := errgroup.WithContext(ctx)
	steps.Go(func() (err error) {
		agentImage, err = image.Agent(stepsCtx, d.engine, d.cluster.options.Note)
		return unusable(ctx, err)
	})
	steps.Go(func() error {
		info, err := d.engine.Machine(stepsCtx)
		if err != nil {
			return unusable(ctx, err)
		}
		if err := dockerapi.CheckMemory(info.MemTotal, d.size()); err != nil {
			return &containers.UnmetError{Need: containers.NeedsMemory, Err: err}
		}
		return nil
	})
	steps.Go(func() error { return d.removeAbandoned(stepsCtx) })
	err = steps.Wait()
	return agentImage, err
}

// removeAbandoned fails only if the daemon has hung. What it cannot remove harms no run.
func (d *dockerBackend) removeAbandoned(ctx context.Context) error {
	var swept dockerapi.Swept
	err := d.engine.Promptly(ctx, "remove what dead runs left", func(ctx context.Context) (err error) {
		swept, err = d.engine.Clean(ctx, false, false)
		return err
	})
	if err == nil && swept.Total() > 0 {
		d.cluster.options.Note(fmt.Sprintf("removed %d containers that a dead run had left", swept.Containers))
	}
	if errors.Is(err, dockerapi.ErrHung) && swept.Total() == 0 {
		return err
	}
	return nil
}

// tryBeforeSlowSteps makes sure that the daemon can serve a run, if images must first be pulled or prepared. That takes
// minutes. Otherwise the start itself finds out as soon as a trial would.
func (d *dockerBackend) tryBeforeSlowSteps(ctx context.Context, agentImage image.Image) error {
	c := d.cluster
	base, ready, err := findPromptly(ctx, d.engine, image.Candidates(c.host.Image, c.host.Kafka)...)
	if ready {
		_, ready, err = findPromptly(ctx, d.engine, containers.WarmName(base))
	}
	if err != nil || ready && len(c.options.Upgrades) == 0 {
		return err
	}
	return containers.Try(ctx, d.engine, agentImage, d.size(), false)
}

func findPromptly(ctx context.Context, e *dockerapi.Engine, names ...string) (found image.Image, ok bool, err error) {
	err = e.Promptly(ctx, "look for an image", func(ctx context.Context) error {
		found, ok, err = image.Find(ctx, e, names...)
		return err
	})
	return found, ok, err
}
