package clusters

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/ordeal-harness/ordeal/clusters/internal/fleet"
	"github.com/ordeal-harness/ordeal/clusters/internal/image"
	"github.com/ordeal-harness/ordeal/internal/util/dockerapi"
)

// dockerNodes is the Docker side of a Cluster.
type dockerNodes struct {
	*fleet.Fleet
	// engine is nil where the cluster borrows its connection to the daemon.
	engine    *dockerapi.Engine
	asked     Host
	zooKeeper bool
	upgrades  map[string]image.Image
}

func (d *dockerNodes) close() error {
	err := d.Close()
	if d.engine != nil {
		err = errors.Join(err, d.engine.Close())
	}
	return err
}

func startDocker(ctx context.Context, h Host, s Spec, o Options) (c *Cluster, err error) {
	e, err := dockerapi.Connect(ctx)
	if err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			_ = e.Close()
		}
	}()
	if err := e.CheckMemory(ctx, s.Brokers+s.Controllers); err != nil {
		return nil, err
	}
	if swept, err := e.Clean(ctx, false, false); err == nil && swept.Containers+swept.Networks+swept.Volumes > 0 {
		o.Note(fmt.Sprintf("removed %d containers that a dead run had left", swept.Containers))
	}
	base, err := findImage(ctx, e, h, o.Note)
	if err != nil {
		return nil, err
	}
	upgrades := map[string]image.Image{}
	for _, version := range o.Upgrades {
		next := Host{Kind: Docker, Kafka: version}
		found, err := findImage(ctx, e, next, o.Note)
		if err != nil {
			return nil, err
		}
		upgrades[version] = warmed(ctx, e, next, found, o.Note)
	}

	warm := warmed(ctx, e, h, base, o.Note)
	c, err = startFleet(ctx, e, h, s, o, fleet.Config{Image: warm})
	if err != nil && warm != base && ctx.Err() == nil {
		o.Note("the cluster did not start; trying once more without the cached image, in case that is at fault")
		if c, err = startFleet(ctx, e, h, s, o, fleet.Config{Image: base}); err == nil {
			image.Discard(ctx, e, warm.Name)
		}
	}
	if err != nil {
		return nil, err
	}
	c.docker.engine, c.docker.upgrades, c.host.Image = e, upgrades, base.Name
	if h.Image == "" {
		return c, nil // the image was chosen by its version
	}
	if announced, _ := c.docker.Node(1).Version(ctx, time.Time{}); announced != "" {
		c.host.Kafka = announced
	}
	return c, nil
}

func findImage(ctx context.Context, e *dockerapi.Engine, h Host, note func(string)) (image.Image, error) {
	found, err := image.Resolve(ctx, e, h.Image, h.Kafka, note)
	if err != nil && h.Image == "" && ctx.Err() == nil {
		return found, fmt.Errorf("get an image of Kafka %s (the versions known to work are %s): %w", h.Kafka, testedVersions, err)
	}
	return found, err
}

// startFleet completes config, which names the image, and starts its nodes.
func startFleet(ctx context.Context, e *dockerapi.Engine, h Host, s Spec, o Options, config fleet.Config) (*Cluster, error) {
	return launch(ctx, h, s, o, func(c *Cluster) error {
		config.Note, config.Relay, config.Controllers, config.ZooKeeper = o.Note, o.Shaping, c.Controllers(), s.zooKeeper(h.Kafka)
		config.Advertised, config.Features = map[int32]string{}, map[string]int{}
		c.settings = s.brokerSettings(config.ZooKeeper)
		config.Settings, config.Forced = c.settings, c.forced.add
		for id, proxy := range c.proxies {
			config.Advertised[id] = proxy.Addr().String()
		}
		for name, level := range s.Features {
			config.Features[name], _ = strconv.Atoi(level)
		}
		nodes, err := fleet.Start(ctx, e, config)
		if err != nil {
			return err
		}
		c.docker = &dockerNodes{Fleet: nodes, asked: h, zooKeeper: config.ZooKeeper}
		for id, proxy := range c.proxies {
			proxy.SetUpstream(nodes.Node(id).Published())
		}
		return nil
	})
}

// explainStart adds the logs of the nodes to the error of a start that timed out. A death has its own.
func (c *Cluster) explainStart(ctx context.Context, err error) error {
	err = fmt.Errorf("the cluster did not start: %w", err)
	if c.docker == nil || c.Death() != nil || ctx.Err() != nil {
		return err
	}
	for _, id := range slices.Concat(c.Controllers(), c.Brokers()) {
		err = fmt.Errorf("%w\n%s: %s", err, c.Name(id), c.docker.Node(id).Tail(ctx))
	}
	return err
}
