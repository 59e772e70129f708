package clusters

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/ordeal-harness/ordeal/clusters/internal/containers"
	"github.com/ordeal-harness/ordeal/clusters/internal/image"
	"github.com/ordeal-harness/ordeal/internal/util/dockerapi"
)

func findImage(ctx context.Context, e *dockerapi.Engine, h Host, note func(string)) (image.Image, error) {
	found, err := image.Resolve(ctx, e, h.Image, h.Kafka, note)
	if err != nil && h.Image == "" && ctx.Err() == nil {
		err = fmt.Errorf("get an image of Kafka %s (the versions known to work are %s): %w",
			h.Kafka, testedVersions, err)
	}
	return found, err
}

func (d *dockerBackend) prepareUpgrades(ctx context.Context) error {
	options := d.cluster.options
	d.upgrades = map[string]image.Image{}
	for _, version := range options.Upgrades {
		next := Host{Kind: Docker, Kafka: version}
		base, err := findImage(ctx, d.engine, next, options.Note)
		if err != nil {
			return err
		}
		d.upgrades[version] = warmImage(ctx, d.engine, next, base, options.Note)
	}
	return nil
}

// startWarm starts the nodes from the warm image of base. If only base itself works, it discards the warm image.
func (d *dockerBackend) startWarm(ctx context.Context, base, agentImage image.Image) error {
	note := d.cluster.options.Note
	warm := warmImage(ctx, d.engine, d.cluster.host, base, note)
	err := d.startContainers(ctx, d.engine, warm, agentImage)
	if err == nil || warm == base || daemonAtFault(err) || ctx.Err() != nil {
		return err
	}
	note("the cluster did not start; trying once more without the cached image, in case that is at fault")
	if removeErr := d.removeNodes(); removeErr != nil {
		return errors.Join(err, removeErr)
	}
	if err := d.startContainers(ctx, d.engine, base, agentImage); err != nil {
		return err
	}
	image.Discard(ctx, d.engine, warm.Name)
	return nil
}

// warmImage returns base with an archive of Kafka's classes added, which halves a JVM's start. It makes
// that image on first use, and returns base itself if it cannot.
func warmImage(ctx context.Context, e *dockerapi.Engine, h Host, base image.Image, note func(string)) image.Image {
	warm, found, err := image.Find(ctx, e, containers.WarmName(base))
	if !found && err == nil {
		note("preparing " + base.Name + " for quick starts; this happens once")
		warm, err = train(ctx, e, h, base, note)
	}
	if err == nil {
		return warm
	}
	if ctx.Err() == nil {
		note("going on without a quick start: " + err.Error())
	}
	return base
}

// train runs a small cluster to learn which classes Kafka loads.
func train(
	ctx context.Context, e *dockerapi.Engine, h Host, base image.Image, note func(string),
) (_ image.Image, err error) {
	agentImage, err := image.Agent(ctx, e, note)
	if err != nil {
		return image.Image{}, err
	}
	d := &dockerBackend{}
	d.cluster = newCluster(d, h, Spec{Brokers: 2, Controllers: 1}, Options{Note: note})
	defer func() { err = errors.Join(err, d.cluster.Close()) }()
	if err := d.cluster.openProxies(d.cluster.spec.brokerIDs()); err != nil {
		return image.Image{}, err
	}
	config := d.config()
	config.Image, config.Training = base, true
	if err := d.startNodes(ctx, containers.NewRuntime(ctx, e, agentImage, config), config); err != nil {
		return image.Image{}, err
	}
	if err := exercise(ctx, d.cluster); err != nil {
		return image.Image{}, err
	}
	return containers.Warm(ctx, d.nodes, base)
}

// exercise takes one record through a transaction, replication and a consumer group.
func exercise(ctx context.Context, c *Cluster) error {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	const name = "training"
	if err := c.CreateTopics(ctx, []string{name}, Topic{Partitions: 2}); err != nil {
		return err
	}
	client, err := kgo.NewClient(kgo.SeedBrokers(c.Seeds()...), kgo.WithContext(ctx), kgo.TransactionalID(name),
		kgo.ConsumerGroup(name), kgo.ConsumeTopics(name), kgo.FetchMaxWait(100*time.Millisecond))
	if err != nil {
		return err
	}
	defer client.Close()
	if err := client.BeginTransaction(); err != nil {
		return err
	}
	if err := client.ProduceSync(ctx, &kgo.Record{Topic: name}).FirstErr(); err != nil {
		return err
	}
	if err := client.EndTransaction(ctx, kgo.TryCommit); err != nil {
		return err
	}
	return client.CommitRecords(ctx, client.PollFetches(ctx).Records()...)
}
