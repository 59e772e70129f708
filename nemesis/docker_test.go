package nemesis

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"slices"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/ordeal-harness/ordeal/clusters"
	"github.com/ordeal-harness/ordeal/history"
	"github.com/ordeal-harness/ordeal/internal/util/need"
	"github.com/ordeal-harness/ordeal/internal/util/wait"
)

const second = time.Second

type noApplication struct{}

func (noApplication) Break(context.Context, string, int, time.Duration, *rand.Rand) (bool, string) {
	return false, ""
}
func (noApplication) Grow(_ context.Context, add func() error) (bool, string, error) {
	return true, "", add()
}
func (noApplication) Coordinated() (string, string) { return "group", "txn" }

// outside looks at a topic of one partition, led by broker 1, with clients of its own. It uses
// nothing that the faults' proofs do.
type outside struct {
	*testing.T
	cluster *clusters.Cluster
	topic   string
}

// with runs something with a fresh client, through the proxies or around them.
func (o outside) with(direct bool, patience time.Duration, use func(context.Context, *kgo.Client) error) error {
	ctx, cancel := context.WithTimeout(o.Context(), patience)
	defer cancel()
	opts := []kgo.Opt{kgo.SeedBrokers(o.cluster.Seeds()...), kgo.WithContext(ctx), kgo.DisableIdempotentWrite(), kgo.RecordRetries(0), kgo.ProducerBatchCompression(kgo.NoCompression())}
	if direct {
		opts = append(opts, kgo.Dialer(o.cluster.Direct))
	}
	client, err := kgo.NewClient(opts...)
	if err != nil {
		return err
	}
	defer client.Close()
	if err = use(ctx, client); err != nil && ctx.Err() != nil {
		return ctx.Err() // the client words a time-out in several ways
	}
	return err
}

func (o outside) ping(broker int, direct bool) error {
	return o.with(direct, second, func(ctx context.Context, c *kgo.Client) error {
		_, err := c.SeedBrokers()[broker-1].Request(ctx, kmsg.NewPtrApiVersionsRequest())
		return err
	})
}

// write sends one record with acks=all, once.
func (o outside) write(size int, patience time.Duration) error {
	return o.with(false, patience, func(ctx context.Context, c *kgo.Client) error {
		ended := make(chan error, 1)
		c.Produce(ctx, &kgo.Record{Topic: o.topic, Value: make([]byte, size)}, func(_ *kgo.Record, err error) { ended <- err })
		select {
		case err := <-ended:
			return err
		case <-ctx.Done():
			return ctx.Err()
		}
	})
}

func (o outside) end() (end int64) {
	end = -1
	_ = o.with(true, 2*second, func(ctx context.Context, c *kgo.Client) error {
		ends, err := kadm.NewClient(c).ListEndOffsets(ctx, o.topic)
		if listed, found := ends.Lookup(o.topic, 0); found && listed.Err == nil {
			end = listed.Offset
		}
		return err
	})
	return end
}

func (o outside) partitions() (partitions kadm.PartitionDetails) {
	_ = o.with(true, 2*second, func(ctx context.Context, c *kgo.Client) error {
		topics, err := kadm.NewClient(c).ListTopics(ctx, o.topic)
		partitions = topics[o.topic].Partitions
		return err
	})
	return partitions
}

func (o outside) down() bool {
	err := o.ping(1, true)
	return err != nil && !errors.Is(err, context.DeadlineExceeded)
}

func (o outside) failedOver() bool { return o.down() && o.partitions()[0].Leader > 1 }

// unreplicated says that the leader answers, and cannot get a record to its followers in time.
func (o outside) unreplicated(size int) bool {
	return errors.Is(o.write(size, second), context.DeadlineExceeded) && o.ping(1, false) == nil
}

// fire runs faults, and returns a function that waits for them and gives what they recorded.
func (o outside) fire(setup Setup, faults ...Fault) func() []history.Event {
	for i := range faults {
		if faults[i].At == nil {
			faults[i].At = new(time.Duration)
		}
		setup.Duration = max(setup.Duration, *faults[i].At+1)
	}
	plan, err := NewPlan(faults, setup, o.cluster.Host(), 1)
	if err = errors.Join(err, Validate(faults, setup)); err != nil {
		o.Fatal(err)
	}
	var file bytes.Buffer
	w, _ := history.NewWriter(&file, history.Header{})
	n := Start(o.Context(), plan, Env{Cluster: o.cluster, Topics: []string{o.topic}, Setup: setup, Application: noApplication{}, History: w, Note: func(s string) { o.Log(s) }})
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

func (o outside) see(what string, seen func() bool) {
	o.Helper()
	if !wait.Until(o.Context(), wholeTimeout, seen) {
		o.Errorf("%s was not seen", what)
	}
}

func TestEveryFaultOnRealKafka(t *testing.T) {
	need.That(t, "Docker", clusters.FindDocker(t.Context()))
	spec := clusters.Spec{Brokers: 4, Controllers: 1}
	c, err := clusters.Start(t.Context(), clusters.Host{Kind: clusters.Docker}, spec, clusters.Options{Shaping: true})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = c.Close() })
	const written = 10
	var idle net.Conn
	stopped := map[int]bool{}
	for i, test := range []struct {
		name     string
		faults   []Fault
		replicas int
		// during must be seen while the fault is on, and after once it is repaired.
		during, after func(outside) bool
	}{
		{faults: []Fault{{Kind: "kill", For: 6 * second}}, during: outside.failedOver},
		{faults: []Fault{{Kind: "stop", For: 2 * second}}, during: outside.failedOver},
		{faults: []Fault{{Kind: "pause", For: 3 * second}}, during: func(o outside) bool { return errors.Is(o.ping(1, true), context.DeadlineExceeded) }},
		{faults: []Fault{{Kind: "rolling-restart"}}, during: func(o outside) bool {
			for broker := 1; broker <= spec.Brokers; broker++ {
				if err := o.ping(broker, true); err != nil && !errors.Is(err, context.DeadlineExceeded) {
					stopped[broker] = true
				}
			}
			return len(stopped) == spec.Brokers
		}},
		{faults: []Fault{{Kind: "power-loss"}}, replicas: 1, during: outside.down, after: func(o outside) bool { return 0 < o.end() && o.end() < written }},
		{faults: []Fault{{Kind: "wipe-disk"}}, replicas: 1, during: outside.down, after: func(o outside) bool { return o.end() == 0 }},
		// Once its session has expired, the broker is mostly unfenced before it has named its new disk.
		{name: "wipe-disk/long", faults: []Fault{{Kind: "wipe-disk", For: 4 * second}}, replicas: 1, during: outside.down, after: func(o outside) bool { return o.end() == 0 }},
		{faults: []Fault{{Kind: "isolate", For: 3 * second}}, during: func(o outside) bool { return o.unreplicated(1) }},
		{name: "split/halves", faults: []Fault{{Kind: "split", For: 3 * second}}, during: func(o outside) bool { return o.unreplicated(1) }},
		{name: "split/bridge", faults: []Fault{{Kind: "split", Shape: "bridge", For: 3 * second}}, during: func(o outside) bool { return o.unreplicated(1) }},
		{name: "split/one-way", faults: []Fault{{Kind: "split", Shape: "one-way", For: 3 * second}}, during: func(o outside) bool { return o.unreplicated(1) }},
		{faults: []Fault{{Kind: "packet-loss", Percent: 70}}, during: func(o outside) bool { return o.unreplicated(100_000) }},
		{name: "delay/nodes", faults: []Fault{{Kind: "delay", Between: "nodes", Target: leader, Latency: 700 * time.Millisecond}}, during: func(o outside) bool { return o.unreplicated(1) }},
		{faults: []Fault{{Kind: "throttle", Rate: 20_000}}, during: func(o outside) bool { return o.unreplicated(100_000) }},
		{name: "delay/clients", faults: []Fault{{Kind: "delay", Latency: 2 * second}}, during: func(o outside) bool { return o.ping(1, false) != nil && o.ping(1, true) == nil }},
		{faults: []Fault{{Kind: "cut-clients"}}, during: func(o outside) bool {
			return o.ping(1, false) != nil && o.ping(1, true) == nil && o.ping(2, false) == nil
		}},
		{faults: []Fault{{Kind: "reset-connections"}}, during: func(outside) bool {
			_ = idle.SetDeadline(time.Now().Add(second))
			_, err := idle.Read(make([]byte, 1))
			return errors.Is(err, syscall.ECONNRESET)
		}},
		{faults: []Fault{{Kind: "drop-ack", For: 3 * second}}, during: func(o outside) bool {
			before := o.end()
			return o.write(1, second) != nil && o.end() > before
		}},
		{faults: []Fault{{Kind: "late-request", At: new(second / 2), For: 3 * second}}, during: func(o outside) bool {
			wait.For(o.Context(), second)
			return o.write(1, second) != nil && o.end() == written
		}, after: func(o outside) bool { return o.end() == written+1 }},
		{faults: []Fault{{Kind: "inject-error", For: 2 * second}}, during: func(o outside) bool {
			before := o.end()
			return errors.Is(o.write(1, second), kerr.NotEnoughReplicas) && o.end() == before
		}},
		{faults: []Fault{{Kind: "add-partitions", To: 3}}, during: func(o outside) bool { return len(o.partitions()) == 3 }},
		{faults: []Fault{{Kind: "move-leader"}}, during: func(o outside) bool { return o.partitions()[0].Leader > 1 && o.ping(1, true) == nil }},
		{faults: []Fault{{Kind: "reassign"}}, during: func(o outside) bool { return slices.Equal(o.partitions()[0].Replicas, []int32{4, 2, 3}) }},
		{
			name: "a split outlives a restart and the healing of another",
			faults: []Fault{
				{Kind: "isolate", Target: "3", From: "brokers", For: 25 * second}, {Kind: "isolate", Target: "3", From: "brokers", For: 3 * second},
				{Kind: "kill", Target: "3", At: new(4 * second), For: second},
			},
			during: func(o outside) bool {
				o.see("the kill", func() bool { return o.ping(3, true) != nil })
				o.see("the restart", func() bool { return o.ping(3, true) == nil })
				wait.For(o.Context(), 3*second)
				return len(o.partitions()[0].ISR) == 2
			},
		},
	} {
		t.Run(cmp.Or(test.name, test.faults[0].Kind), func(t *testing.T) {
			o := outside{t, c, fmt.Sprint("t", i)}
			setup := Setup{Cluster: spec, Topic: clusters.Topic{Partitions: 1, Replicas: test.replicas}, Duration: second, Cannot: func(string) string { return "" }}
			err := c.CreateTopics(t.Context(), []string{o.topic}, setup.Topic)
			for range written {
				err = errors.Join(err, o.write(1000, 10*second))
			}
			if err != nil {
				t.Fatal(err)
			}
			if idle, err = net.Dial("tcp", c.Seeds()[0]); err != nil {
				t.Fatal(err)
			}
			defer idle.Close()
			wait.For(t.Context(), 50*time.Millisecond) // for the proxy to take it up

			recorded := o.fire(setup, test.faults...)
			o.see("its effect", func() bool { return test.during(o) })
			proofs := slices.DeleteFunc(recorded(), func(e history.Event) bool {
				return e.Type != history.FaultRecovered && (e.Type != history.FaultProof || e.Outcome != history.OK)
			})
			if len(proofs) != 2*len(test.faults) {
				t.Errorf("each fault must land and recover, and the history has %+v", proofs)
			}
			if test.after != nil {
				o.see("what it left", func() bool { return test.after(o) })
			}
			o.see("its repair", func() bool {
				p := o.partitions()[0]
				return o.ping(1, false) == nil && o.write(100_000, second) == nil && len(p.ISR) == len(p.Replicas)
			})
			if err := c.DeleteTopics(t.Context(), []string{o.topic}); err != nil {
				t.Fatal(err)
			}
		})
	}
}
