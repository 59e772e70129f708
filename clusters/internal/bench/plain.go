package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/ordeal-harness/ordeal/internal/util/wait"
)

// platform is where a plain start's JVMs run.
type platform struct {
	// listeners returns the settings that address a node, given the loopback address for its clients.
	listeners func(node int, addresses []string) string
	// java runs a node's JVM until it ends or ctx does. dir holds its files.
	java func(ctx context.Context, node int, address, dir string, args ...string) error
}

func onHost(jars string) platform {
	return platform{
		listeners: func(node int, addresses []string) string {
			name := "PLAINTEXT"
			if node == 0 {
				name = "CONTROLLER"
			}
			return fmt.Sprintf("listeners=%s://%s\ncontroller.quorum.voters=0@%s\n",
				name, addresses[node], addresses[0])
		},
		java: func(ctx context.Context, _ int, _, _ string, args ...string) error {
			args = append([]string{"-cp", filepath.Join(jars, "*")}, args...)
			return exec.CommandContext(ctx, "java", args...).Run()
		},
	}
}

// plainStart formats and starts one controller and three brokers in parallel, with the JVM's and
// Kafka's defaults, and returns the time to the first acks=all acknowledgement.
func plainStart(ctx context.Context, dir string, on platform) (time.Duration, error) {
	dir, err := os.MkdirTemp(dir, "plain")
	if err != nil {
		return 0, err
	}
	var addresses []string
	for range 4 {
		free, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return 0, err
		}
		addresses = append(addresses, free.Addr().String())
		_ = free.Close()
	}
	ctx, timedOut := context.WithTimeout(ctx, 3*time.Minute)
	defer timedOut()
	ctx, stop := context.WithCancelCause(ctx)
	var nodes sync.WaitGroup
	defer nodes.Wait()
	defer stop(nil)
	began := time.Now()
	for id, address := range addresses {
		role := "broker"
		if id == 0 {
			role = "controller"
		}
		file := filepath.Join(dir, fmt.Sprint(id, ".properties"))
		settings := fmt.Sprintf("node.id=%d\nprocess.roles=%s\nlog.dirs=%s.data\n", id, role, file) +
			"controller.listener.names=CONTROLLER\n"
		if err := os.WriteFile(file, []byte(settings+on.listeners(id, addresses)), 0o666); err != nil {
			return 0, err
		}
		java := func(args ...string) error { return on.java(ctx, id, address, dir, args...) }
		nodes.Go(func() {
			err := java("kafka.tools.StorageTool", "format", "--cluster-id=MkU3OEVBNTcwNTJENDM2Qg", "--config", file)
			if err == nil {
				err = java("kafka.Kafka", file) // it ends with ctx
			}
			stop(err)
		})
	}
	client, err := kgo.NewClient(kgo.SeedBrokers(addresses[1:]...), kgo.WithContext(ctx),
		kgo.MetadataMinAge(100*time.Millisecond),
		kgo.RetryBackoffFn(func(int) time.Duration { return 50 * time.Millisecond }),
		kgo.UnknownTopicRetries(-1), kgo.AlwaysRetryEOF())
	if err != nil {
		return 0, err
	}
	defer client.Close()
	wait.Until(ctx, time.Hour, func() bool {
		_, err := kadm.NewClient(client).CreateTopic(ctx, 3, 3, nil, "t")
		return err == nil
	})
	if err := client.ProduceSync(ctx, &kgo.Record{Topic: "t"}).FirstErr(); err != nil {
		return 0, fmt.Errorf("the plain start: %w", errors.Join(err, context.Cause(ctx)))
	}
	return time.Since(began), nil
}
