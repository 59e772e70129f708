package clusters

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strconv"
	"time"

	"golang.org/x/mod/semver"

	"github.com/ordeal-harness/ordeal/clusters/internal/admin"
	"github.com/ordeal-harness/ordeal/clusters/internal/agent"
	"github.com/ordeal-harness/ordeal/clusters/internal/agent/protocol"
	"github.com/ordeal-harness/ordeal/clusters/internal/image"
	"github.com/ordeal-harness/ordeal/clusters/internal/nodes"
)

// UsualNodes is the size of the default cluster: one controller and three brokers.
const UsualNodes = 4

// realNodes gives every capability to a back end that runs Apache Kafka on a [nodes.Runtime].
type realNodes struct {
	cluster *Cluster
	nodes   *nodes.Cluster
	// upgrades holds the image of each of Options.Upgrades.
	upgrades map[string]image.Image
	// pausedBy is who says that a node is paused, for the proof.
	pausedBy string
}

func (*realNodes) unsupported(h Host, s Spec) string { return s.unsupportedBy(h.Kafka) }

func (r *realNodes) size() int { return r.cluster.spec.Brokers + r.cluster.spec.Controllers }

// config describes the cluster, but for its image. The proxies must be open.
func (r *realNodes) config() (config nodes.Config) {
	c := r.cluster
	c.settings = c.spec.brokerSettings(c.zooKeeper, c.options)
	config.Settings = c.settings
	config.OwnSettings = c.spec.ownSettings()
	config.Advertised = c.proxyAddresses()
	config.Controllers = r.controllers()
	config.ZooKeeper = c.zooKeeper
	config.Relay = c.options.Shaping
	config.Clocks = c.options.Clocks
	config.Syncs = c.options.Syncs
	if c.options.SmallDisks {
		config.DiskBytes = SmallDiskBytes
		c.altered = true // Kafka frees the room of a deleted topic only a minute later
	}
	config.Note = c.options.Note
	config.Restarted = c.recovery.add
	config.Features = map[string]int{}
	for name, level := range c.spec.Features {
		config.Features[name], _ = strconv.Atoi(level) // Spec.Validate has checked it
	}
	return config
}

// startNodes starts the nodes, and waits until they serve.
func (r *realNodes) startNodes(ctx context.Context, runtime nodes.Runtime, config nodes.Config) (err error) {
	c := r.cluster
	r.nodes, err = nodes.Start(ctx, runtime, config)
	if err != nil {
		return err
	}
	for id, proxy := range c.proxies {
		proxy.SetDialer(proxy.Addr().String(), r.nodes.Node(id).Dial) // a broker has no other address on this machine
	}
	err = c.awaitStart(ctx)
	if err == nil || r.death() != nil || ctx.Err() != nil { // a death quotes its own log
		return err
	}
	for _, id := range r.allNodes() {
		err = fmt.Errorf("%w\n%s: %s", err, c.Name(id), r.nodes.Node(id).Tail(ctx))
	}
	return err
}

// noteImage records what the nodes run. Only the brokers can tell the version that an image holds, and a verdict
// must not stand for another.
func (r *realNodes) noteImage(ctx context.Context, name string) error {
	host := &r.cluster.host
	logged, _ := r.loggedVersion(ctx, 1, time.Time{})
	if otherRelease(host.Kafka, logged) {
		return &UnsupportedError{fmt.Errorf("the image %s holds Kafka %s, and the run is for %s; name an image of "+
			"that version, or give --kafka %[2]s", name, logged, host.Kafka)}
	}
	if host.Image != "" {
		host.Kafka = cmp.Or(logged, host.Kafka)
	}
	host.Image = name
	return nil
}

// otherRelease says whether two versions are of different minor releases of Apache Kafka. A vendor's build may have
// numbers of its own, from 5 up, and those are not compared.
func otherRelease(asked, logged string) bool {
	a, b := semver.MajorMinor("v"+asked), semver.MajorMinor("v"+logged)
	return a != "" && b != "" && a != b && semver.Compare(a, "v5") < 0 && semver.Compare(b, "v5") < 0
}

func (r *realNodes) removeNodes() error {
	if r.nodes == nil {
		return nil
	}
	return r.nodes.Close()
}

func (r *realNodes) allNodes() []int32 {
	return slices.Concat(r.controllers(), r.cluster.Brokers())
}

func (r *realNodes) logs(ctx context.Context, since time.Time) map[string]func(io.Writer) error {
	logs := map[string]func(io.Writer) error{}
	for _, id := range r.allNodes() {
		node := r.nodes.Node(id)
		logs[node.Name()] = func(w io.Writer) error { return node.Log(ctx, since, w) }
	}
	return logs
}

func (r *realNodes) dead() <-chan struct{} { return r.nodes.Dead() }

func (r *realNodes) death() error { return r.nodes.Death() }

func (*realNodes) replicates() {}

func (r *realNodes) controllers() []int32 { return r.cluster.spec.controllerIDs() }

func (r *realNodes) stop(ctx context.Context, node int32, orderly bool) (status int, already bool, err error) {
	return r.nodes.Node(node).Halt(ctx, orderly)
}

func (r *realNodes) restart(ctx context.Context, node int32) error {
	return r.nodes.Node(node).Resume(ctx)
}

func (r *realNodes) reconfigure(ctx context.Context, node int32, settings map[string]string) error {
	return r.nodes.Node(node).Reconfigure(ctx, settings)
}

func (r *realNodes) pause(ctx context.Context, node int32) (Proof, error) {
	frozen, err := r.nodes.Node(node).Pause(ctx)
	if !frozen {
		return Proof{Measured: r.cluster.Name(node) + " was not running"}, err
	}
	return Proof{Landed: true, Measured: r.pausedBy + " reported " + r.cluster.Name(node) + " as paused"}, err
}

func (r *realNodes) unpause(ctx context.Context, node int32) error {
	return r.nodes.Node(node).Unpause(ctx)
}

func (r *realNodes) upgrade(ctx context.Context, node int32, version string) error {
	next, ready := r.upgrades[version]
	if !ready {
		return fmt.Errorf("the cluster was not started with an upgrade to Kafka %s", version)
	}
	return r.nodes.Node(node).Replace(ctx, next)
}

func (r *realNodes) loggedVersion(ctx context.Context, node int32, since time.Time) (string, error) {
	return r.nodes.Node(node).Version(ctx, since)
}

func (r *realNodes) disruptLinks(
	ctx context.Context, node int32, peers []int32, link protocol.Link,
) (agent.HealFunc, error) {
	return r.nodes.Node(node).DisruptLinks(ctx, peers, link)
}

func (r *realNodes) wipe(ctx context.Context, node int32) (int64, error) {
	return r.nodes.Node(node).Wipe(ctx)
}

func (r *realNodes) loseTail(ctx context.Context, node int32, tail protocol.Tail) (protocol.Loss, error) {
	return r.nodes.Node(node).LoseTail(ctx, tail)
}

func (r *realNodes) slowSyncs(ctx context.Context, node int32, latency time.Duration) (agent.HealFunc, error) {
	return r.nodes.Node(node).SlowSyncs(ctx, latency)
}

func (r *realNodes) breakDisk(ctx context.Context, node int32, fill bool) (status int, logged string, err error) {
	return r.nodes.Node(node).BreakDisk(ctx, fill)
}

func (r *realNodes) shiftClock(ctx context.Context, node int32, by time.Duration) (time.Duration, error) {
	return r.nodes.Node(node).ShiftClock(ctx, by)
}

func (r *realNodes) addPartitions(ctx context.Context, topic string, total int, placement [][]int32) error {
	return r.cluster.admin.AddPartitions(ctx, topic, total, placement)
}

func (r *realNodes) moveLeader(ctx context.Context, p Partition, to int32) error {
	return r.cluster.admin.MoveLeader(ctx, admin.Partition(p), to)
}
