package main

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/ordeal-harness/ordeal/clusters"
	"github.com/ordeal-harness/ordeal/history"
	"github.com/ordeal-harness/ordeal/internal/util/maven"
	"github.com/ordeal-harness/ordeal/internal/util/wait"
	"github.com/ordeal-harness/ordeal/workloads/internal/environment"
	"github.com/ordeal-harness/ordeal/workloads/internal/produce"
	"github.com/ordeal-harness/ordeal/workloads/internal/spec"
)

const rounds = 3

// contender sends until ctx ends, and counts its acknowledgements.
type contender struct {
	name string
	// warmUp passes between its first acknowledgement and the measurement.
	warmUp time.Duration
	send   func(ctx context.Context, topic string, acked func(func() int64)) error
	rates  []float64
}

type bench struct {
	cluster *clusters.Cluster
	spec    spec.Producers
	dir     string
	window  time.Duration
}

func main() {
	kind := flag.String("cluster", clusters.Docker, "docker or embedded")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, *kind)
	if stop(); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, kind string) (err error) {
	b := &bench{window: time.Second}
	if b.spec, _, err = spec.Resolve(spec.Producers{Count: 1, Rate: spec.Unlimited}, nil); err != nil {
		return err
	}
	if b.dir, err = os.MkdirTemp("", "ordeal-bench-"); err != nil {
		return err
	}
	defer os.RemoveAll(b.dir)
	contenders := []*contender{{name: "Ordeal, recording", warmUp: b.window / 2, send: b.recording}, {name: "bare franz-go", warmUp: b.window / 2, send: b.bare}}
	if kind == clusters.Docker {
		b.window *= 3
		contenders = append(contenders, &contender{name: "VerifiableProducer", warmUp: 5 * time.Second, send: b.verifiable})
		if err := maven.FetchKafka(ctx, b.dir, clusters.DefaultKafka, "kafka-tools"); err != nil {
			return err
		}
	}
	for round := range rounds + 1 {
		// kfake keeps every record in memory, so it is started afresh.
		if b.cluster == nil || kind == clusters.Embedded {
			if b.cluster, err = clusters.Start(ctx, clusters.Host{Kind: kind}, clusters.Spec{Brokers: 3, Controllers: 1}, clusters.Options{}); err != nil {
				return err
			}
		}
		for i, c := range contenders {
			if err == nil && (round > 0 || i == 0) { // the first round warms the brokers up
				err = b.measure(ctx, c, fmt.Sprintf("bench-%d-%d", round, i))
			}
		}
		if err != nil || round == rounds || kind == clusters.Embedded {
			if err = errors.Join(err, b.cluster.Close()); err != nil {
				return err
			}
		}
	}
	median := func(c *contender) float64 {
		return slices.Sorted(slices.Values(c.rates[len(c.rates)-rounds:]))[rounds/2]
	}
	for _, c := range contenders {
		fmt.Printf("produce, %s: %-20s %8.0f records a second; Ordeal has %.2f times that\n", kind, c.name, median(c), median(contenders[0])/median(c))
	}
	return nil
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
		before, began := acked(), time.Now()
		wait.For(ctx, b.window)
		c.rates = append(c.rates, float64(acked()-before)/time.Since(began).Seconds())
		stop()
	})
	return errors.Join(err, b.cluster.DeleteTopics(ctx, []string{topic}))
}

func (b *bench) recording(ctx context.Context, topic string, watch func(func() int64)) (err error) {
	r := &environment.Environment{Seeds: b.cluster.Seeds(), Topic: topic, RecordSize: b.spec.RecordSize, Fail: func(err error) { log.Print(err) }}
	if r.History, err = history.Create(filepath.Join(b.dir, topic), history.Header{}); err != nil {
		return err
	}
	r.Entities = produce.Entities(b.spec, r.History)
	producers := produce.Start(ctx, r, b.spec)
	watch(r.Acked.Load)
	producers.Wait()
	return r.History.Close()
}

func (b *bench) bare(ctx context.Context, topic string, watch func(func() int64)) error {
	client, err := kgo.NewClient(kgo.SeedBrokers(b.cluster.Seeds()...), kgo.WithContext(ctx), kgo.MaxBufferedRecords(50_000),
		kgo.ProducerLinger(5*time.Millisecond), kgo.ProducerBatchCompression(kgo.NoCompression()))
	if err != nil {
		return err
	}
	defer client.Close()
	var acked atomic.Int64
	count := func(_ *kgo.Record, err error) {
		if err == nil {
			acked.Add(1)
		}
	}
	keys, value := make([][]byte, b.spec.Keys), make([]byte, b.spec.RecordSize)
	for i := range keys {
		keys[i] = fmt.Appendf(nil, "k%02d", i+1)
	}
	go watch(acked.Load)
	for i := 0; ctx.Err() == nil; i++ {
		client.Produce(ctx, &kgo.Record{Topic: topic, Key: keys[i%len(keys)], Value: value}, count)
	}
	return nil
}

func (b *bench) verifiable(ctx context.Context, topic string, watch func(func() int64)) error {
	java := exec.CommandContext(ctx, "java", "-cp", filepath.Join(b.dir, "*"), "org.apache.kafka.tools.VerifiableProducer",
		"--bootstrap-server", strings.Join(b.cluster.Seeds(), ","), "--topic", topic, "--acks", "-1", "--repeating-keys", "64")
	out, err := java.StdoutPipe()
	if err == nil {
		err = java.Start()
	}
	if err != nil {
		return err
	}
	var acked atomic.Int64
	go watch(acked.Load)
	for lines := bufio.NewScanner(out); lines.Scan(); {
		if bytes.Contains(lines.Bytes(), []byte("producer_send_success")) {
			acked.Add(1)
		}
	}
	if err := java.Wait(); ctx.Err() == nil {
		return errors.Join(errors.New("VerifiableProducer ended early"), err)
	}
	return nil
}
