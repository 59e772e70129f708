package nemesis

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"

	"github.com/ordeal-harness/ordeal/clusters"
	"github.com/ordeal-harness/ordeal/history"
	"github.com/ordeal-harness/ordeal/internal/util/testenv"
	"github.com/ordeal-harness/ordeal/internal/util/wait"
)

func TestEveryFaultOnRealKafka(t *testing.T) {
	testenv.Require(t, "Docker", clusters.FindDocker(t.Context()))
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
		during, after func(observer) bool
	}{
		{faults: []Fault{{Kind: "kill", For: 6 * second}}, during: observer.failedOver},
		{faults: []Fault{{Kind: "stop", For: 2 * second}}, during: observer.failedOver},
		{
			faults: []Fault{{Kind: "pause", For: 3 * second}},
			during: func(o observer) bool { return errors.Is(o.ping(1, true), context.DeadlineExceeded) },
		},
		{
			faults: []Fault{{Kind: "rolling-restart"}},
			during: func(o observer) bool {
				for broker := 1; broker <= spec.Brokers; broker++ {
					if err := o.ping(broker, true); err != nil && !errors.Is(err, context.DeadlineExceeded) {
						stopped[broker] = true
					}
				}
				return len(stopped) == spec.Brokers
			},
		},
		{
			faults:   []Fault{{Kind: "power-loss"}},
			replicas: 1,
			during:   observer.down,
			after:    func(o observer) bool { return 0 < o.end() && o.end() < written },
		},
		{
			faults:   []Fault{{Kind: "wipe-disk"}},
			replicas: 1,
			during:   observer.down,
			after:    func(o observer) bool { return o.end() == 0 },
		},
		// Once its session has expired, the broker is mostly unfenced before it has named its new disk.
		{
			name:     "wipe-disk/long",
			faults:   []Fault{{Kind: "wipe-disk", For: 4 * second}},
			replicas: 1,
			during:   observer.down,
			after:    func(o observer) bool { return o.end() == 0 },
		},
		{
			faults: []Fault{{Kind: "isolate", For: 3 * second}},
			during: func(o observer) bool { return o.unreplicated(1) },
		},
		{
			name:   "split/halves",
			faults: []Fault{{Kind: "split", For: 3 * second}},
			during: func(o observer) bool { return o.unreplicated(1) },
		},
		{
			name:   "split/bridge",
			faults: []Fault{{Kind: "split", Action: split{Shape: "bridge"}, For: 3 * second}},
			during: func(o observer) bool { return o.unreplicated(1) },
		},
		{
			name:   "split/one-way",
			faults: []Fault{{Kind: "split", Action: split{Shape: "one-way"}, For: 3 * second}},
			during: func(o observer) bool { return o.unreplicated(1) },
		},
		{
			faults: []Fault{{Kind: "packet-loss", Action: packetLoss{Percent: 70}}},
			during: func(o observer) bool { return o.unreplicated(100_000) },
		},
		{
			name: "delay/nodes",
			faults: []Fault{
				{Kind: "delay", Target: leader, Action: delay{Between: "nodes", Latency: 700 * time.Millisecond}},
			},
			during: func(o observer) bool { return o.unreplicated(1) },
		},
		{
			faults: []Fault{{Kind: "throttle", Action: throttle{Rate: 20_000}}},
			during: func(o observer) bool { return o.unreplicated(100_000) },
		},
		{
			name:   "delay/clients",
			faults: []Fault{{Kind: "delay", Action: delay{Latency: 2 * second}}},
			during: func(o observer) bool { return o.ping(1, false) != nil && o.ping(1, true) == nil },
		},
		{
			faults: []Fault{{Kind: "cut-clients"}},
			during: func(o observer) bool {
				return o.ping(1, false) != nil && o.ping(1, true) == nil && o.ping(2, false) == nil
			},
		},
		{
			faults: []Fault{{Kind: "reset-connections"}},
			during: func(observer) bool {
				_ = idle.SetDeadline(time.Now().Add(second))
				_, err := idle.Read(make([]byte, 1))
				return errors.Is(err, syscall.ECONNRESET)
			},
		},
		{
			faults: []Fault{{Kind: "drop-ack", For: 3 * second}},
			during: func(o observer) bool {
				before := o.end()
				return o.write(1, second) != nil && o.end() > before
			},
		},
		{
			faults: []Fault{{Kind: "late-request", At: new(second / 2), For: 3 * second}},
			during: func(o observer) bool {
				wait.For(o.Context(), second)
				return o.write(1, second) != nil && o.end() == written
			},
			after: func(o observer) bool { return o.end() == written+1 },
		},
		{
			faults: []Fault{{Kind: "inject-error", For: 2 * second}},
			during: func(o observer) bool {
				before := o.end()
				return errors.Is(o.write(1, second), kerr.NotEnoughReplicas) && o.end() == before
			},
		},
		{
			faults: []Fault{{Kind: "add-partitions", Action: addPartitions{To: 3}}},
			during: func(o observer) bool { return len(o.partitions()) == 3 },
		},
		{
			faults: []Fault{{Kind: "move-leader"}},
			during: func(o observer) bool { return o.partitions()[0].Leader > 1 && o.ping(1, true) == nil },
		},
		{
			faults: []Fault{{Kind: "reassign"}},
			during: func(o observer) bool { return slices.Equal(o.partitions()[0].Replicas, []int32{4, 2, 3}) },
		},
		{
			name: "a split outlives a restart and the healing of another",
			faults: []Fault{
				{Kind: "isolate", Target: "3", Action: isolate{From: "brokers"}, For: 25 * second},
				{Kind: "isolate", Target: "3", Action: isolate{From: "brokers"}, For: 3 * second},
				{Kind: "kill", Target: "3", At: new(4 * second), For: second},
			},
			during: func(o observer) bool {
				o.await("the kill", func() bool { return o.ping(3, true) != nil })
				o.await("the restart", func() bool { return o.ping(3, true) == nil })
				wait.For(o.Context(), 3*second)
				return len(o.partitions()[0].ISR) == 2
			},
		},
	} {
		t.Run(cmp.Or(test.name, test.faults[0].Kind), func(t *testing.T) {
			o := observer{t, c, fmt.Sprint("t", i)}
			topic := clusters.Topic{Partitions: 1, Replicas: test.replicas}
			setup := Setup{Cluster: spec, Topic: topic, Duration: second, Workload: noWorkload{}}
			err := c.CreateTopics(t.Context(), []string{o.topic}, setup.Topic)
			for range written {
				err = errors.Join(err, o.write(1000, 10*second))
			}
			if err != nil {
				t.Fatal(err)
			}
			idle, err = net.Dial("tcp", c.Seeds()[0])
			if err != nil {
				t.Fatal(err)
			}
			defer idle.Close()
			wait.For(t.Context(), 50*time.Millisecond) // for the proxy to take it up

			recorded := o.fire(setup, test.faults...)
			o.await("its effect", func() bool { return test.during(o) })
			proofs := slices.DeleteFunc(recorded(), func(e history.Event) bool {
				return e.Type != history.FaultRecovered && (e.Type != history.FaultProof || e.Outcome != history.OK)
			})
			if len(proofs) != 2*len(test.faults) {
				t.Errorf("each fault must land and recover, and the history has %+v", proofs)
			}
			if test.after != nil {
				o.await("what it left", func() bool { return test.after(o) })
			}
			o.await("its repair", func() bool {
				p := o.partitions()[0]
				return o.ping(1, false) == nil && o.write(100_000, second) == nil && len(p.ISR) == len(p.Replicas)
			})
			if err := c.DeleteTopics(t.Context(), []string{o.topic}); err != nil {
				t.Fatal(err)
			}
		})
	}
}
