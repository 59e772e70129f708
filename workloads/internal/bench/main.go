package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"slices"
	"time"

	"github.com/ordeal-harness/ordeal/clusters"
	"github.com/ordeal-harness/ordeal/internal/util/maven"
	"github.com/ordeal-harness/ordeal/internal/util/wait"
	"github.com/ordeal-harness/ordeal/workloads/internal/spec"
)

const rounds = 3

// contender is one way to send.
type contender struct {
	name string
	// warmUp passes between its first acknowledgement and the measurement.
	warmUp time.Duration
	// send sends until ctx ends. It gives watch a count of its acknowledgements.
	send  func(ctx context.Context, topic string, watch func(acked func() int64)) error
	rates []float64
}

// median is that of the rounds after the first.
func (c *contender) median() float64 {
	return slices.Sorted(slices.Values(c.rates[len(c.rates)-rounds:]))[rounds/2]
}

type bench struct {
	host    clusters.Host
	cluster *clusters.Cluster
	spec    spec.Producers
	dir     string
	window  time.Duration
}

func main() {
	kind := flag.String("cluster", clusters.Auto, "the kind of cluster, as for ordeal run")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, *kind)
	stop()
	if err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, kind string) error {
	hosts, err := clusters.Choose(ctx, clusters.Choice{Cluster: kind}, func(note string) { log.Print(note) })
	if err != nil {
		return err
	}
	producers, _, err := spec.Resolve(spec.Producers{Count: 1, Rate: spec.Unlimited}, nil)
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "ordeal-bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)

	b := &bench{host: hosts[0], spec: producers, dir: dir, window: time.Second}
	contenders := []*contender{
		{name: "Ordeal, recording", warmUp: b.window / 2, send: b.recording},
		{name: "bare franz-go", warmUp: b.window / 2, send: b.bare},
	}
	if !b.host.InProcess() {
		b.window *= 3
		verifiable := &contender{name: "VerifiableProducer", warmUp: 5 * time.Second, send: b.verifiable}
		contenders = append(contenders, verifiable)
		if err := maven.FetchKafka(ctx, b.dir, clusters.DefaultKafka, "kafka-tools"); err != nil {
			return err
		}
	}
	if err := errors.Join(b.measureAll(ctx, contenders), b.closeCluster()); err != nil {
		return err
	}
	for _, c := range contenders {
		fmt.Printf("produce, %s: %-20s %8.0f records a second; Ordeal has %.2f times that\n",
			b.host.Kind, c.name, c.median(), contenders[0].median()/c.median())
	}
	return nil
}

func (b *bench) measureAll(ctx context.Context, contenders []*contender) error {
	for round := range rounds + 1 {
		if err := b.prepareCluster(ctx); err != nil {
			return err
		}
		for i, c := range contenders {
			if round == 0 && i > 0 { // the first round only warms the brokers up
				break
			}
			if err := b.measure(ctx, c, fmt.Sprintf("bench-%d-%d", round, i)); err != nil {
				return err
			}
		}
	}
	return nil
}

// prepareCluster starts in-process brokers afresh for each round, since they keep every record in memory.
func (b *bench) prepareCluster(ctx context.Context) error {
	if b.cluster != nil && !b.host.InProcess() {
		return nil
	}
	err := b.closeCluster()
	if err != nil {
		return err
	}
	b.cluster, err = clusters.Start(ctx, b.host, clusters.Spec{Brokers: 3, Controllers: 1}, clusters.Options{})
	return err
}

func (b *bench) closeCluster() error {
	if b.cluster == nil {
		return nil
	}
	err := b.cluster.Close()
	b.cluster = nil
	return err
}

func (b *bench) measure(ctx context.Context, c *contender, topic string) error {
	if err := b.cluster.CreateTopics(ctx, []string{topic}, clusters.Topic{Partitions: 3}); err != nil {
		return err
	}
	sending, stop := context.WithCancel(ctx)
	defer stop()
	err := c.send(sending, topic, func(acked func() int64) {
		wait.Until(ctx, time.Minute, func() bool { return acked() > 0 })
		wait.For(ctx, c.warmUp)
		before := acked()
		began := time.Now()
		wait.For(ctx, b.window)
		c.rates = append(c.rates, float64(acked()-before)/time.Since(began).Seconds())
		stop()
	})
	return errors.Join(err, b.cluster.DeleteTopics(ctx, []string{topic}))
}
