package main

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/ordeal-harness/ordeal/history"
	"github.com/ordeal-harness/ordeal/workloads/internal/environment"
	"github.com/ordeal-harness/ordeal/workloads/internal/produce"
	"github.com/ordeal-harness/ordeal/workloads/internal/spec"
)

func (b *bench) recording(ctx context.Context, topic string, watch func(func() int64)) error {
	path := filepath.Join(b.dir, topic)
	writer, err := history.Create(path, history.Header{})
	if err != nil {
		return err
	}
	env := &environment.Environment{
		Seeds:      b.cluster.Seeds(),
		Topic:      topic,
		RecordSize: b.spec.RecordSize,
		Entities:   produce.Entities(b.spec, writer),
		History:    writer,
		Fail:       func(err error) { log.Print(err) },
	}
	producers := produce.Start(ctx, env, spec.ProducerList{b.spec})
	watch(env.Acked.Load)
	producers.Wait()
	return errors.Join(writer.Close(), os.Remove(path))
}

func (b *bench) bare(ctx context.Context, topic string, watch func(func() int64)) error {
	client, err := kgo.NewClient(
		kgo.SeedBrokers(b.cluster.Seeds()...),
		kgo.WithContext(ctx),
		kgo.MaxBufferedRecords(spec.BufferedRecords),
		kgo.ProducerLinger(5*time.Millisecond),
		kgo.ProducerBatchCompression(kgo.NoCompression()),
	)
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
	value := make([]byte, b.spec.RecordSize)
	keys := make([][]byte, b.spec.Keys)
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
	java := exec.CommandContext(ctx, "java", "-cp", filepath.Join(b.dir, "*"),
		"org.apache.kafka.tools.VerifiableProducer",
		"--bootstrap-server", strings.Join(b.cluster.Seeds(), ","),
		"--topic", topic, "--acks", "-1", "--repeating-keys", "64")
	out, err := java.StdoutPipe()
	if err != nil {
		return err
	}
	if err := java.Start(); err != nil {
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
