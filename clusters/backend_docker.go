package clusters

import (
	"context"
	"errors"

	"github.com/ordeal-harness/ordeal/clusters/internal/containers"
	"github.com/ordeal-harness/ordeal/clusters/internal/image"
	"github.com/ordeal-harness/ordeal/internal/util/dockerapi"
)

// Docker is the kind of cluster that runs real Apache Kafka in containers.
const Docker = "docker"

type dockerBackend struct {
	realNodes
	// engine is nil where the back end only borrows a connection to the daemon.
	engine *dockerapi.Engine
}

func (*dockerBackend) info() backendInfo {
	return backendInfo{kind: Docker, title: "real Kafka in Docker", auto: true, reusable: true}
}

func (d *dockerBackend) start(ctx context.Context, c *Cluster) (err error) {
	d.realNodes = realNodes{cluster: c, pausedBy: "Docker"}
	defer func() { err = d.classify(ctx, err) }()
	agentImage, err := d.prepareDaemon(ctx)
	if err != nil {
		return err
	}
	if err := d.tryBeforeSlowSteps(ctx, agentImage); err != nil {
		return err
	}
	base, err := findImage(ctx, d.engine, c.host, c.options.Note)
	if err != nil && c.spec.Kafka == "" { // the next scenario would pull the same image, and deepen a rate limit
		return unusable(ctx, err)
	}
	if err != nil {
		return err
	}
	if err := d.prepareUpgrades(ctx); err != nil {
		return err
	}
	if err := c.openProxies(c.spec.brokerIDs()); err != nil {
		return err
	}
	if err := d.startWarm(ctx, base, agentImage); err != nil {
		return err
	}
	return d.noteImage(ctx, base.Name)
}

// startContainers starts the nodes from an image, and waits until they serve.
func (d *dockerBackend) startContainers(ctx context.Context, e *dockerapi.Engine, kafka, agent image.Image) error {
	config := d.config()
	config.Image = kafka
	return d.startNodes(ctx, containers.NewRuntime(ctx, e, agent, config), config)
}

func (d *dockerBackend) close() error {
	err := d.removeNodes()
	if d.engine != nil {
		err = errors.Join(err, d.engine.Close())
	}
	return err
}
