package clusters

import (
	"context"
	"errors"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/ordeal-harness/ordeal/clusters/internal/fleet"
	"github.com/ordeal-harness/ordeal/clusters/internal/image"
	"github.com/ordeal-harness/ordeal/internal/util/dockerapi"
)

// warmed returns base with an archive of Kafka's classes added, which halves a JVM's start. It makes
// that image on first use, and returns base itself if it cannot.
func warmed(ctx context.Context, e *dockerapi.Engine, h Host, base image.Image, note func(string)) image.Image {
	warm, found, err := image.Find(ctx, e, fleet.WarmName(base))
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
func train(ctx context.Context, e *dockerapi.Engine, h Host, base image.Image, note func(string)) (_ image.Image, err error) {
	c, err := startFleet(ctx, e, h, Spec{Brokers: 2, Controllers: 1}, Options{Note: note}, fleet.Config{Image: base, Training: true})
	if err != nil {
		return image.Image{}, err
	}
	defer func() { err = errors.Join(err, c.Close()) }()
	if err := c.exercise(ctx); err != nil {
		return image.Image{}, err
	}
	return c.docker.Warm(ctx)
}

// exercise takes one record through a transaction, replication and a consumer group.
func (c *Cluster) exercise(ctx context.Context) error {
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
