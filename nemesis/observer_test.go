package nemesis

import (
	"bytes"
	"context"
	"errors"
	"sync"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/ordeal-harness/ordeal/clusters"
	"github.com/ordeal-harness/ordeal/history"
	"github.com/ordeal-harness/ordeal/internal/util/wait"
)

// observer looks at a topic of one partition, led by broker 1, with clients of its own. It uses
// nothing that the faults' proofs do.
type observer struct {
	*testing.T
	cluster *clusters.Cluster
	topic   string
}

// withClient runs something with a fresh client, through the proxies or around them.
func (o observer) withClient(direct bool, timeout time.Duration, use func(context.Context, *kgo.Client) error) error {
	ctx, cancel := context.WithTimeout(o.Context(), timeout)
	defer cancel()
	opts := []kgo.Opt{
		kgo.SeedBrokers(o.cluster.Seeds()...), kgo.WithContext(ctx), kgo.DisableIdempotentWrite(),
		kgo.RecordRetries(0), kgo.ProducerBatchCompression(kgo.NoCompression()),
	}
	if direct {
		opts = append(opts, kgo.Dialer(o.cluster.Direct))
	}
	client, err := kgo.NewClient(opts...)
	if err != nil {
		return err
	}
	defer client.Close()
	err = use(ctx, client)
	if err != nil && ctx.Err() != nil {
		return ctx.Err() // the client words a time-out in several ways
	}
	return err
}

func (o observer) ping(broker int, direct bool) error {
	return o.withClient(direct, second, func(ctx context.Context, c *kgo.Client) error {
		_, err := c.SeedBrokers()[broker-1].Request(ctx, kmsg.NewPtrApiVersionsRequest())
		return err
	})
}

// write sends one record with acks=all, once.
func (o observer) write(size int, timeout time.Duration) error {
	return o.withClient(false, timeout, func(ctx context.Context, c *kgo.Client) error {
		ended := make(chan error, 1)
		record := &kgo.Record{Topic: o.topic, Value: make([]byte, size)}
		c.Produce(ctx, record, func(_ *kgo.Record, err error) { ended <- err })
		select {
		case err := <-ended:
			return err
		case <-ctx.Done():
			return ctx.Err()
		}
	})
}

func (o observer) end() (end int64) {
	end = -1
	_ = o.withClient(true, 2*second, func(ctx context.Context, c *kgo.Client) error {
		ends, err := kadm.NewClient(c).ListEndOffsets(ctx, o.topic)
		if listed, found := ends.Lookup(o.topic, 0); found && listed.Err == nil {
			end = listed.Offset
		}
		return err
	})
	return end
}

func (o observer) partitions() (partitions kadm.PartitionDetails) {
	_ = o.withClient(true, 2*second, func(ctx context.Context, c *kgo.Client) error {
		topics, err := kadm.NewClient(c).ListTopics(ctx, o.topic)
		partitions = topics[o.topic].Partitions
		return err
	})
	return partitions
}

func (o observer) down() bool {
	err := o.ping(1, true)
	return err != nil && !errors.Is(err, context.DeadlineExceeded)
}

func (o observer) failedOver() bool { return o.down() && o.partitions()[0].Leader > 1 }

// unreplicated says that the leader answers, and cannot get a record to its followers in time.
func (o observer) unreplicated(size int) bool {
	return errors.Is(o.write(size, second), context.DeadlineExceeded) && o.ping(1, false) == nil
}

// fire runs faults, and returns a function that waits for them and gives what they recorded.
func (o observer) fire(setup Setup, faults ...Fault) func() []history.Event {
	for i := range faults {
		if faults[i].At == nil {
			faults[i].At = new(time.Duration)
		}
		setup.Duration = max(setup.Duration, *faults[i].At+1)
	}
	plan, err := NewPlan(faults, setup, o.cluster.Host(), 1)
	if err := errors.Join(err, Validate(faults, setup)); err != nil {
		o.Fatal(err)
	}
	var file bytes.Buffer
	w, _ := history.NewWriter(&file, history.Header{})
	n := Start(o.Context(), plan, Env{
		Cluster: o.cluster, Topics: []string{o.topic}, Setup: setup, Workload: noWorkload{}, History: w,
		Note: func(s string) { o.Log(s) },
	})
	var running sync.WaitGroup
	running.Go(func() { n.Run(o.Context()) })
	o.Cleanup(running.Wait)
	return func() (events []history.Event) {
		running.Wait()
		if err := errors.Join(n.Finish(o.Context()), w.Close()); err != nil {
			o.Fatal(err)
		}
		r, _ := history.NewReader(&file)
		for more, err := r.Next(); err == nil; more, err = r.Next() {
			events = append(events, more...)
		}
		return events
	}
}

func (o observer) await(what string, seen func() bool) {
	o.Helper()
	if !wait.Until(o.Context(), recoveryTimeout, seen) {
		o.Errorf("%s was not seen", what)
	}
}
