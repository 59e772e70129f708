package clusters

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/ordeal-harness/ordeal/clusters/internal/admin"
	"github.com/ordeal-harness/ordeal/clusters/internal/peer"
	"github.com/ordeal-harness/ordeal/clusters/internal/wire"
	"github.com/ordeal-harness/ordeal/internal/util/leftovers"
)

// External is the kind of cluster that is the user's own. Ordeal creates and deletes its own topics and groups
// there, and changes nothing else.
const External = "external"

// cleanupTimeout bounds the removal of a run's topics and groups.
const cleanupTimeout = time.Minute

type externalBackend struct {
	cluster   *Cluster
	clusterID string

	mu sync.Mutex
	// created holds the topics that this run asked for, each with the way to remove its note on disk.
	created map[string]func()
	// reserved holds the fixed names that were free.
	reserved fixedNames
}

func (*externalBackend) info() backendInfo {
	return backendInfo{kind: External, title: "an external cluster", shared: true}
}

func (*externalBackend) replicates() {}

func (*externalBackend) unsupported(h Host, s Spec) string {
	switch {
	case h.Remote == nil:
		return "an external cluster needs its addresses"
	case len(s.Config) > 0:
		return "it changes broker settings, which Ordeal never does to an external cluster"
	}
	return h.Remote.unsafe(peer.Check())
}

func (e *externalBackend) start(ctx context.Context, c *Cluster) error {
	gateErr := peer.Check()
	if why := c.host.Remote.unsafe(gateErr); why != "" {
		return errors.New(why)
	}
	clusterID, addresses, err := c.host.Remote.discover(ctx)
	if err != nil {
		return err
	}
	e.cluster = c
	e.clusterID = clusterID
	e.created = map[string]func(){}
	c.spec = Spec{Brokers: len(addresses)}
	if err := c.openProxies(slices.Sorted(maps.Keys(addresses))); err != nil {
		return err
	}
	e.connectProxies(addresses, gateErr == nil)
	c.admin.Only = e.topics
	if err := c.await(ctx, discoverTimeout, c.replicated); err != nil {
		return fmt.Errorf("the brokers advertise %v, and %w", addresses, err)
	}
	e.removeAbandoned(ctx)
	return nil
}

// connectProxies points each proxy at its broker. If gated, they serve only the run's own clients.
func (e *externalBackend) connectProxies(addresses map[int32]string, gated bool) {
	c := e.cluster
	remote := &wire.Remote{Dial: c.host.Remote.dialer().Dial, Ports: map[int32]int32{}}
	if gated {
		remote.Admits = (&peer.Gate{Note: c.options.Note}).Admits
	}
	for id, proxy := range c.proxies {
		remote.Ports[id] = int32(proxy.Addr().(*net.TCPAddr).Port)
	}
	for id, proxy := range c.proxies {
		proxy.SetRemote(addresses[id], remote)
	}
}

func (e *externalBackend) topics() []string {
	e.mu.Lock()
	defer e.mu.Unlock()
	return slices.Sorted(maps.Keys(e.created))
}

func (e *externalBackend) createTopic(ctx context.Context, topic admin.NewTopic) error {
	if err := e.remember(topic.Name); err != nil {
		return err
	}
	topic.AnyBrokers = true
	return e.cluster.createTopic(ctx, topic)
}

// remember notes a topic on disk before it is made, so that a later run can remove it if this one is killed. One
// with a fixed name gets no note, since by then that name may be somebody else's.
func (e *externalBackend) remember(topic string) (err error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.reserved.hasTopic(topic) {
		e.created[topic] = func() {}
	}
	if e.created[topic] == nil {
		e.created[topic], err = leftovers.Note(e.clusterID + " " + topic)
	}
	return err
}

// removeAbandoned removes the topics that killed runs left on this cluster.
func (e *externalBackend) removeAbandoned(ctx context.Context) {
	leftovers.Sweep(func(note string) bool {
		topic, here := strings.CutPrefix(note, e.clusterID+" ")
		if !here || e.remove(ctx, topic) != nil {
			return false
		}
		e.cluster.options.Note("removed the topic " + topic + " and its groups, which a dead run had left")
		return true
	})
}

// remove deletes a topic that a run made, and the groups that are named after it, unless its name was fixed.
func (e *externalBackend) remove(ctx context.Context, topic string) error {
	c := e.cluster
	namedAfter := func(group string) bool { return strings.HasPrefix(group, topic+"-") && !e.reserved.hasTopic(topic) }
	return c.await(ctx, cleanupTimeout, func(ctx context.Context) error {
		return errors.Join(c.admin.DeleteGroups(ctx, namedAfter), c.admin.DeleteTopics(ctx, []string{topic}))
	})
}

func (e *externalBackend) close() error {
	ctx, cancel := context.WithTimeout(context.Background(), cleanupTimeout)
	defer cancel()
	failures := []error{e.removeReserved(ctx)}
	for _, topic := range e.topics() {
		if err := e.remove(ctx, topic); err != nil {
			failures = append(failures, fmt.Errorf(
				"remove the topic %s and its groups (the next run on this cluster tries again): %w", topic, err))
			continue
		}
		e.created[topic]()
	}
	return errors.Join(failures...)
}
