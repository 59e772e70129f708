package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"runtime/debug"
	"slices"
	"time"

	"github.com/ordeal-harness/ordeal/clusters"
	"github.com/ordeal-harness/ordeal/internal/util/maven"
	"github.com/ordeal-harness/ordeal/internal/util/wait"
	"github.com/ordeal-harness/ordeal/workloads/internal/spec"
)

// contender is one way to send.
type contender struct {
	name string
	// warmUp passes between its first acknowledgement and the measurement.
	warmUp time.Duration
	// send sends until ctx ends. It gives watch a count of its acknowledgements.
	send func(ctx context.Context, topic string, watch func(acked func() int64)) error
	// rates has one for each round.
	rates []float64
}

// quartiles returns the lower one, the median and the upper one.
func quartiles(values []float64) (low, median, high float64) {
	sorted := slices.Sorted(slices.Values(values))
	last := len(sorted) - 1
	return sorted[last/4], (sorted[last/2] + sorted[last-last/2]) / 2, sorted[last-last/4]
}

type bench struct {
	host    clusters.Host
	cluster *clusters.Cluster
	spec    spec.Producers
	dir     string
	window  time.Duration
	rounds  int
}

func main() {
	kind := flag.String("cluster", clusters.Auto, "the kind of cluster, as for ordeal run")
	rounds := flag.Int("rounds", 0, "how often each producer is measured (default 16 embedded, and otherwise 4)")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, *kind, *rounds)
	stop()
	if err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, kind string, rounds int) error {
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

	b := &bench{host: hosts[0], spec: producers, dir: dir, window: time.Second, rounds: 16}
	contenders := []*contender{
		{name: "Ordeal, recording", warmUp: b.window / 2, send: b.recording},
		{name: "bare franz-go", warmUp: b.window / 2, send: b.bare},
	}
	if !b.host.InProcess() {
		b.window *= 3
		b.rounds = 4
		verifiable := &contender{name: "VerifiableProducer", warmUp: 5 * time.Second, send: b.verifiable}
		contenders = append(contenders, verifiable)
		if err := maven.FetchKafka(ctx, b.dir, clusters.DefaultKafka, "kafka-tools"); err != nil {
			return err
		}
	}
	if rounds > 0 {
		b.rounds = rounds
	}
	if err := errors.Join(b.measureAll(ctx, contenders), b.closeCluster()); err != nil {
		return err
	}
	b.report(contenders[0], contenders[1:])
	return nil
}

// report compares rates of one round only, since the machine's speed drifts between rounds.
func (b *bench) report(ours *contender, others []*contender) {
	_, rate, _ := quartiles(ours.rates)
	fmt.Printf("produce, %s: %-20s %8.0f records a second\n", b.host.Kind, ours.name, rate)
	for _, c := range others {
		var ratios []float64
		for round, rate := range c.rates {
			ratios = append(ratios, ours.rates[round]/rate)
		}
		_, rate, _ := quartiles(c.rates)
		low, median, high := quartiles(ratios)
		fmt.Printf("produce, %s: %-20s %8.0f records a second; Ordeal has %.2f times that "+
			"(%.2f to %.2f in the middle half of %d rounds)\n", b.host.Kind, c.name, rate, median, low, high, b.rounds)
	}
}

// measureAll reverses the order in each round, so that no contender gains by its place.
func (b *bench) measureAll(ctx context.Context, contenders []*contender) error {
	warmUp := *contenders[0] // for the brokers; its rate is dropped
	if err := b.measure(ctx, &warmUp, "bench-warm-up"); err != nil {
		return err
	}
	order := slices.Clone(contenders)
	for round := range b.rounds {
		for i, c := range order {
			if err := b.measure(ctx, c, fmt.Sprintf("bench-%d-%d", round, i)); err != nil {
				return err
			}
		}
		slices.Reverse(order)
	}
	return nil
}

// prepareCluster starts in-process brokers afresh, and with the same heap each time. They keep every
// record in memory, so a later contender would find pages mapped and collections rare.
func (b *bench) prepareCluster(ctx context.Context) error {
	if b.cluster != nil && !b.host.InProcess() {
		return nil
	}
	err := b.closeCluster()
	if err != nil {
		return err
	}
	debug.FreeOSMemory()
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
	if err := b.prepareCluster(ctx); err != nil {
		return err
	}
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
