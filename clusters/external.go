package clusters

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"maps"
	"net"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"
	"github.com/twmb/franz-go/pkg/sasl"

	"github.com/ordeal-harness/ordeal/clusters/internal/peer"
	"github.com/ordeal-harness/ordeal/clusters/internal/secure"
	"github.com/ordeal-harness/ordeal/clusters/internal/wire"
	"github.com/ordeal-harness/ordeal/internal/util/owner"
)

const (
	greetTimeout = 8 * time.Second
	tidyTimeout  = time.Minute
)

// Remote says how to reach the user's own cluster.
type Remote struct {
	Bootstrap []string
	// TLS and SASL are nil where the listener wants none.
	TLS  *tls.Config
	SASL sasl.Mechanism
}

// String gives the addresses, and never a credential.
func (r *Remote) String() string { return strings.Join(r.Bootstrap, ",") }

// unsafe says why the cluster must not be used where the proxies cannot be closed to other users, for
// the reason given, or returns "". One that takes no credentials is as open to those users without Ordeal.
func (r *Remote) unsafe(ungated error) string {
	certified := r.TLS != nil && (len(r.TLS.Certificates) > 0 || r.TLS.GetClientCertificate != nil)
	if ungated == nil || r.SASL == nil && !certified {
		return ""
	}
	return fmt.Sprintf("any user of this machine could reach the cluster with your credentials, through Ordeal's "+
		"loopback ports (%v); run Ordeal on Linux, in a container if need be", ungated)
}

// external is the side of a Cluster that Ordeal did not start.
type external struct {
	dialer    secure.Dialer
	clusterID string
	addresses map[int32]string

	mu sync.Mutex
	// made holds the topics that this run asked for, each with the way to drop its note.
	made map[string]func()
}

func (e *external) topics() []string {
	e.mu.Lock()
	defer e.mu.Unlock()
	return slices.Sorted(maps.Keys(e.made))
}

// own notes a topic before it is made, so that a later run can remove it if this one is killed.
func (e *external) own(topic string) (err error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.made[topic] == nil {
		e.made[topic], err = owner.Note(e.clusterID + " " + topic)
	}
	return err
}

// greet returns what the first bootstrap address to answer says of its cluster.
func greet(ctx context.Context, r *Remote) (*external, error) {
	ctx, cancel := context.WithTimeout(ctx, greetTimeout)
	var tries sync.WaitGroup
	defer tries.Wait()
	defer cancel()
	e := &external{dialer: secure.Dialer{TLS: r.TLS, SASL: r.SASL}, addresses: map[int32]string{}, made: map[string]func(){}}
	failures := make([]error, len(r.Bootstrap))
	answers := make(chan kmsg.Response, len(r.Bootstrap))
	for i, addr := range r.Bootstrap {
		tries.Go(func() {
			var answer kmsg.Response
			conn, err := e.dialer.Dial(ctx, addr)
			if err == nil {
				context.AfterFunc(ctx, func() { _ = conn.Close() })
				answer, err = wire.Exchange(conn, &kmsg.MetadataRequest{Version: 4, Topics: []kmsg.MetadataRequestTopic{}})
			}
			if errors.Is(err, wire.ErrNoAnswer) && (r.TLS == nil || r.SASL == nil) {
				err = fmt.Errorf("%w; does it want TLS, a client certificate or SASL?", err)
			}
			failures[i] = fmt.Errorf("%s: %w", addr, err)
			answers <- answer
		})
	}
	for range r.Bootstrap {
		if metadata, _ := (<-answers).(*kmsg.MetadataResponse); metadata != nil && len(metadata.Brokers) > 0 && metadata.ClusterID != nil {
			for _, b := range metadata.Brokers {
				e.addresses[b.NodeID] = net.JoinHostPort(b.Host, strconv.Itoa(int(b.Port)))
			}
			e.clusterID = *metadata.ClusterID
			return e, nil
		}
	}
	return nil, fmt.Errorf("cannot use the cluster at %w", errors.Join(failures...))
}

func startExternal(ctx context.Context, h Host, o Options) (*Cluster, error) {
	ungated := peer.Check()
	if why := h.Remote.unsafe(ungated); why != "" {
		return nil, errors.New(why)
	}
	e, err := greet(ctx, h.Remote)
	if err != nil {
		return nil, err
	}
	c := newCluster(h, Spec{Brokers: len(e.addresses)}, o)
	c.external = e
	return c.open(func() error { return c.aimProxies(ungated == nil) }, func() error {
		c.admin.Only = e.topics
		if err := c.await(ctx, greetTimeout, c.replicated); err != nil {
			return fmt.Errorf("the brokers advertise %v, and %w", e.addresses, err)
		}
		owner.Sweep(func(note string) bool {
			topic, here := strings.CutPrefix(note, e.clusterID+" ")
			if here = here && c.remove(ctx, topic) == nil; here {
				o.Note("removed the topic " + topic + " and its groups, which a dead run had left")
			}
			return here
		})
		return nil
	})
}

// aimProxies points each proxy at its external broker. If gated, they serve only the run's own clients.
func (c *Cluster) aimProxies(gated bool) error {
	remote := &wire.Remote{Dial: c.external.dialer.Dial, Ports: map[int32]int32{}}
	if gated {
		remote.Admits = (&peer.Gate{Note: c.options.Note}).Admits
	}
	for id, proxy := range c.proxies {
		remote.Ports[id] = int32(proxy.Addr().(*net.TCPAddr).Port)
	}
	for id, proxy := range c.proxies {
		proxy.SetRemote(c.external.addresses[id], remote)
	}
	return nil
}

// remove deletes a topic that a run made, and the groups that are named after it.
func (c *Cluster) remove(ctx context.Context, topic string) error {
	return c.await(ctx, tidyTimeout, func(ctx context.Context) error {
		return errors.Join(c.admin.DeleteGroups(ctx, topic+"-"), c.admin.DeleteTopics(ctx, []string{topic}))
	})
}

// tidy removes all that this run made.
func (c *Cluster) tidy() (err error) {
	ctx, cancel := context.WithTimeout(context.Background(), tidyTimeout)
	defer cancel()
	for _, topic := range c.external.topics() {
		if failure := c.remove(ctx, topic); failure != nil {
			err = errors.Join(err, fmt.Errorf("remove the topic %s and its groups (the next run on this cluster tries again): %w", topic, failure))
		} else {
			c.external.made[topic]()
		}
	}
	return err
}

// Address returns where a broker itself listens.
func (c *Cluster) Address(broker int32) string {
	if proxy := c.proxies[broker]; proxy != nil {
		return proxy.Upstream()
	}
	return ""
}
