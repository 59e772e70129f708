package clusters

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"time"

	"github.com/ordeal-harness/ordeal/clusters/internal/admin"
	"github.com/ordeal-harness/ordeal/clusters/internal/agent"
	"github.com/ordeal-harness/ordeal/clusters/internal/agent/protocol"
	"github.com/ordeal-harness/ordeal/clusters/internal/containers"
	"github.com/ordeal-harness/ordeal/clusters/internal/image"
	"github.com/ordeal-harness/ordeal/internal/util/dockerapi"
)

// Docker is the kind of cluster that runs real Apache Kafka in containers.
const Docker = "docker"

type dockerBackend struct {
	cluster *Cluster
	// engine is nil where the back end only borrows a connection to the daemon.
	engine *dockerapi.Engine
	nodes  *containers.Cluster
	// upgrades holds the image of each of Options.Upgrades.
	upgrades map[string]image.Image
}

func (*dockerBackend) info() backendInfo {
	return backendInfo{kind: Docker, title: "real Kafka in Docker", auto: true, reusable: true}
}

func (*dockerBackend) unsupported(h Host, s Spec) string { return s.unsupportedBy(h.Kafka) }

func (d *dockerBackend) start(ctx context.Context, c *Cluster) (err error) {
	d.cluster = c
	defer func() { err = d.classify(ctx, err) }()
	agentImage, err := d.prepareDaemon(ctx)
	if err != nil {
		return err
	}
	if err := d.tryBeforeSlowSteps(ctx, agentImage); err != nil {
		return err
	}
	base, err := findImage(ctx, d.engine, c.host, c.options.Note)
	if err != nil && c.spec.Kafka == "" { // the next scenario would pull the same image, and deepen a rate limit
		return unusable(ctx, err)
	}
	if err != nil {
		return err
	}
	if err := d.prepareUpgrades(ctx); err != nil {
		return err
	}
	if err := c.openProxies(c.spec.brokerIDs()); err != nil {
		return err
	}
	if err := d.startWarm(ctx, base, agentImage); err != nil {
		return err
	}
	if c.host.Image != "" { // only the brokers can tell the version of an image that the user named
		if logged, _ := d.loggedVersion(ctx, 1, time.Time{}); logged != "" {
			c.host.Kafka = logged
		}
	}
	c.host.Image = base.Name
	return nil
}

// startNodes completes config, which names the images, starts the nodes and waits until they serve.
func (d *dockerBackend) startNodes(ctx context.Context, e *dockerapi.Engine, config containers.Config) (err error) {
	c := d.cluster
	c.settings = c.spec.brokerSettings(c.zooKeeper, c.options)
	config.Settings = c.settings
	config.OwnSettings = c.spec.ownSettings()
	config.Advertised = c.proxyAddresses()
	config.Controllers = d.controllers()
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
	d.nodes, err = containers.Start(ctx, e, config)
	if err != nil {
		return err
	}
	for id, proxy := range c.proxies {
		proxy.SetDialer(proxy.Addr().String(), d.nodes.Node(id).Dial) // a broker has no other address on this machine
	}
	err = c.awaitStart(ctx)
	if err == nil || d.death() != nil || ctx.Err() != nil { // a death quotes its own log
		return err
	}
	for _, id := range d.allNodes() {
		err = fmt.Errorf("%w\n%s: %s", err, c.Name(id), d.nodes.Node(id).Tail(ctx))
	}
	return err
}

func (d *dockerBackend) removeNodes() error {
	if d.nodes == nil {
		return nil
	}
	return d.nodes.Close()
}

func (d *dockerBackend) close() error {
	err := d.removeNodes()
	if d.engine != nil {
		err = errors.Join(err, d.engine.Close())
	}
	return err
}

func (d *dockerBackend) allNodes() []int32 {
	return slices.Concat(d.controllers(), d.cluster.Brokers())
}

func (d *dockerBackend) logs(ctx context.Context, since time.Time) map[string]func(io.Writer) error {
	logs := map[string]func(io.Writer) error{}
	for _, id := range d.allNodes() {
		node := d.nodes.Node(id)
		logs[node.Name()] = func(w io.Writer) error { return node.Log(ctx, since, w) }
	}
	return logs
}

func (d *dockerBackend) dead() <-chan struct{} { return d.nodes.Dead() }

func (d *dockerBackend) death() error { return d.nodes.Death() }

func (*dockerBackend) replicates() {}

func (d *dockerBackend) controllers() []int32 { return d.cluster.spec.controllerIDs() }

func (d *dockerBackend) stop(ctx context.Context, node int32, orderly bool) (status int, already bool, err error) {
	return d.nodes.Node(node).Halt(ctx, orderly)
}

func (d *dockerBackend) restart(ctx context.Context, node int32) error {
	return d.nodes.Node(node).Resume(ctx)
}

func (d *dockerBackend) reconfigure(ctx context.Context, node int32, settings map[string]string) error {
	return d.nodes.Node(node).Reconfigure(ctx, settings)
}

func (d *dockerBackend) pause(ctx context.Context, node int32) (Proof, error) {
	frozen, err := d.nodes.Node(node).Pause(ctx)
	if !frozen {
		return Proof{Measured: d.cluster.Name(node) + " was not running"}, err
	}
	return Proof{Landed: true, Measured: "Docker reported " + d.cluster.Name(node) + " as paused"}, err
}

func (d *dockerBackend) unpause(ctx context.Context, node int32) error {
	return d.nodes.Node(node).Unpause(ctx)
}

func (d *dockerBackend) upgrade(ctx context.Context, node int32, version string) error {
	next, ready := d.upgrades[version]
	if !ready {
		return fmt.Errorf("the cluster was not started with an upgrade to Kafka %s", version)
	}
	return d.nodes.Node(node).Replace(ctx, next)
}

func (d *dockerBackend) loggedVersion(ctx context.Context, node int32, since time.Time) (string, error) {
	return d.nodes.Node(node).Version(ctx, since)
}

func (d *dockerBackend) disruptLinks(
	ctx context.Context, node int32, peers []int32, link protocol.Link,
) (agent.HealFunc, error) {
	return d.nodes.Node(node).DisruptLinks(ctx, peers, link)
}

func (d *dockerBackend) wipe(ctx context.Context, node int32) (int64, error) {
	return d.nodes.Node(node).Wipe(ctx)
}

func (d *dockerBackend) loseTail(ctx context.Context, node int32, tail protocol.Tail) (protocol.Loss, error) {
	return d.nodes.Node(node).LoseTail(ctx, tail)
}

func (d *dockerBackend) slowSyncs(ctx context.Context, node int32, latency time.Duration) (agent.HealFunc, error) {
	return d.nodes.Node(node).SlowSyncs(ctx, latency)
}

func (d *dockerBackend) breakDisk(ctx context.Context, node int32, fill bool) (status int, logged string, err error) {
	return d.nodes.Node(node).BreakDisk(ctx, fill)
}

func (d *dockerBackend) shiftClock(ctx context.Context, node int32, by time.Duration) (time.Duration, error) {
	return d.nodes.Node(node).ShiftClock(ctx, by)
}

func (d *dockerBackend) addPartitions(ctx context.Context, topic string, total int, placement [][]int32) error {
	return d.cluster.admin.AddPartitions(ctx, topic, total, placement)
}

func (d *dockerBackend) moveLeader(ctx context.Context, p Partition, to int32) error {
	return d.cluster.admin.MoveLeader(ctx, admin.Partition(p), to)
}
