package containers

import (
	"context"
	"fmt"
	"io"
	"time"

	"github.com/docker/docker/api/types/container"

	"github.com/ordeal-harness/ordeal/clusters/internal/image"
	"github.com/ordeal-harness/ordeal/clusters/internal/nodes"
	"github.com/ordeal-harness/ordeal/internal/util/dockerapi"
)

// program is a container in a sidecar's network namespace.
type program struct {
	engine *dockerapi.Engine
	id     string
}

// Create does not wait for the sidecar to start. No program of the image but java is used.
func (h *host) Create(
	ctx context.Context, name string, from image.Image, command nodes.Command,
) (nodes.Program, error) {
	if err := nodes.Await(ctx, h.created); err != nil {
		return nil, err
	}
	r, argv := h.runtime, command(from.Architecture)
	id, err := r.engine.Create(ctx, r.name()+"-"+name,
		&container.Config{Image: from.ID, Entrypoint: argv[:1], Cmd: argv[1:], Labels: r.labels},
		&container.HostConfig{
			NetworkMode: h.sidecar.Network(),
			Mounts:      h.mounts(),
			LogConfig: container.LogConfig{
				Type: "json-file", Config: map[string]string{"max-size": "64m", "max-file": "2"},
			},
		})
	return program{r.engine, id}, err
}

func (p program) Start(ctx, watching context.Context) (func() (int, error), error) {
	exit := p.engine.NextExit(watching, p.id)
	return func() (int, error) {
		status, err := exit()
		if err != nil && watching.Err() == nil {
			err = fmt.Errorf("did the Docker daemon go away? %w", err)
		}
		return status, err
	}, p.engine.Start(ctx, p.id)
}

func (p program) Signal(ctx context.Context, name string) error {
	return p.engine.ContainerKill(ctx, p.id, name)
}

func (p program) Freeze(ctx context.Context, frozen bool) error {
	if frozen {
		return p.engine.ContainerPause(ctx, p.id)
	}
	return p.engine.ContainerUnpause(ctx, p.id)
}

func (p program) Frozen(ctx context.Context) (bool, error) {
	found, err := p.engine.ContainerInspect(ctx, p.id)
	return err == nil && found.State.Paused, err
}

func (p program) Log(ctx context.Context, since time.Time, w io.Writer) error {
	return p.engine.Log(ctx, p.id, since, w)
}

func (p program) Tail(ctx context.Context) string { return p.engine.Tail(ctx, p.id) }
