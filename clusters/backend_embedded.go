package clusters

import (
	"context"
	"fmt"
	"io"
	"maps"
	"net"
	"slices"
	"time"

	"github.com/ordeal-harness/ordeal/clusters/internal/admin"
	"github.com/ordeal-harness/ordeal/clusters/internal/embedded"
	"github.com/ordeal-harness/ordeal/clusters/internal/wire"
	"github.com/ordeal-harness/ordeal/internal/util/wait"
)

// Embedded is the kind of cluster that runs franz-go's kfake in this process. Its brokers share one log.
const Embedded = "embedded"

type embeddedBackend struct {
	cluster *Cluster
	fake    *embedded.Cluster
}

func (*embeddedBackend) info() backendInfo {
	return backendInfo{kind: Embedded, title: "the embedded cluster", auto: true, inProcess: true}
}

func (*embeddedBackend) unsupported(h Host, s Spec) string {
	for _, name := range slices.Sorted(maps.Keys(s.Config)) {
		if !embedded.Honours(name) {
			return fmt.Sprintf("the broker setting %s %s", name, h.Lacks(Processes))
		}
	}
	return ""
}

func (e *embeddedBackend) start(ctx context.Context, c *Cluster) (err error) {
	e.cluster = c
	if err := c.openProxies(c.spec.brokerIDs()); err != nil {
		return err
	}
	c.settings = groupSettings()
	if c.options.Removal {
		maps.Copy(c.settings, cleanerSettings())
	}
	if c.options.ShareGroups {
		maps.Copy(c.settings, shareSettings())
	}
	maps.Copy(c.settings, c.spec.Config)
	e.fake, err = embedded.Start(c.proxies, c.settings)
	if err != nil {
		return err
	}
	return c.awaitStart(ctx)
}

func (e *embeddedBackend) close() error {
	if e.fake != nil {
		e.fake.Close()
	}
	return nil
}

func (e *embeddedBackend) logs(_ context.Context, since time.Time) map[string]func(io.Writer) error {
	return map[string]func(io.Writer) error{Embedded: func(w io.Writer) error { return e.fake.Log(since, w) }}
}

// createTopic places the leaders itself, since kfake draws them at random.
func (e *embeddedBackend) createTopic(ctx context.Context, topic admin.NewTopic) error {
	if err := e.cluster.createTopic(ctx, topic); err != nil {
		return err
	}
	return e.fake.Place(topic.Name, topic.Placement)
}

func (e *embeddedBackend) addPartitions(ctx context.Context, topic string, total int, placement [][]int32) error {
	err := e.cluster.admin.AddPartitions(ctx, topic, total, placement)
	e.fake.FailOver() // kfake may have given a new partition to a broker that is down
	return err
}

func (e *embeddedBackend) moveLeader(_ context.Context, p Partition, to int32) error {
	return e.fake.Lead(p.Topic, p.ID, to)
}

// crash cuts clients off from the brokers, and moves the brokers' leaders and coordinators elsewhere.
func (e *embeddedBackend) crash(ctx context.Context, brokers []int32) repairFunc {
	// For a moment, the sockets of a killed broker take data that nobody will read.
	const swallowFor = 100 * time.Millisecond
	proxies := e.cluster.proxiesOf(brokers)
	swallow := &wire.Rule{Action: wire.Swallow, Key: wire.AnyRequest}
	swallow.Begin(proxies...)
	wait.For(ctx, swallowFor)
	cut := &wire.Rule{Action: wire.Cut, Key: wire.AnyRequest}
	cut.Begin(proxies...)
	swallow.End(ctx)
	moved := e.fake.Down(brokers)
	var resumes []func()
	for _, proxy := range proxies {
		connectOnce(proxy.Addr()) // a broker that no client uses would reset no connection, and have no proof
		resumes = append(resumes, proxy.Refuse())
	}
	return func(ctx context.Context) (Proof, error) {
		e.fake.Up(brokers)
		resets := cut.End(ctx)
		for _, resume := range resumes {
			resume()
		}
		measured := fmt.Sprintf("%d connections were reset and %d partitions changed leader", resets, moved)
		return Proof{Landed: resets > 0, Measured: measured}, nil
	}
}

// connectOnce opens a connection, and waits up to a second for the other side to end it.
func connectOnce(addr net.Addr) {
	conn, err := net.DialTimeout("tcp", addr.String(), time.Second)
	if err != nil {
		return
	}
	defer conn.Close()
	_ = conn.SetDeadline(time.Now().Add(time.Second))
	_, _ = conn.Read(make([]byte, 1))
}
