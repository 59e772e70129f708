package nemesis

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/ordeal-harness/ordeal/clusters"
	"github.com/ordeal-harness/ordeal/history"
	"github.com/ordeal-harness/ordeal/internal/util/keyerr"
)

type rollingRestart struct {
	Kafka  string            `yaml:"kafka" json:"kafka,omitempty"`
	Config map[string]string `yaml:"config" json:"config,omitempty"`
}

func (r rollingRestart) kind() kind {
	k := kind{
		name:    "rolling-restart",
		summary: "Stops and starts each node in turn, controllers first, whenever the cluster is healthy.",
		keys: map[string]string{
			"kafka":  "The version to restart onto.",
			"config": "The broker settings to restart with, over those of cluster.config.",
		},
		target:     all,
		noDuration: true,
		needs:      []clusters.Capability{clusters.Processes},
		validate:   r.validate,
		config:     r.Config,
		effect:     "restarted",
		evidence:   []history.Trait{history.StopsNodes},
		hunt:       Traits{FailsNode: true},
		mixable:    true,
	}
	if r.Kafka != "" {
		k.unsupported = r.unsupportedUpgrade
		k.cluster.Upgrades = []string{r.version()}
	}
	return k
}

// version is the full version to restart onto, or "" to stay on the same one.
func (r rollingRestart) version() string {
	version, _ := clusters.Version(r.Kafka)
	return version
}

func (r rollingRestart) validate(_ Fault, s Setup) error {
	if _, err := clusters.Version(r.Kafka); err != nil && r.Kafka != "" {
		return keyerr.Under("kafka", err)
	}
	return keyerr.Under("config", clusters.ValidateChange(r.Config, s.Topic))
}

func (r rollingRestart) unsupportedUpgrade(h clusters.Host, s Setup) string {
	from := h.For(s.Cluster).Kafka
	to := r.version()
	minor := func(version string) string { return version[:max(strings.LastIndexByte(version, '.'), 0)] }
	switch {
	case h.ZooKeeper(s.Cluster) && !strings.HasPrefix(to, "3."):
		return "a cluster with ZooKeeper cannot be restarted onto Kafka " + to
	case minor(to) < minor(from):
		return fmt.Sprintf("Kafka %s cannot read the metadata of a cluster that was formatted by %s", to, from)
	}
	return ""
}

func (r rollingRestart) fire(ctx context.Context, f *firing) (clusters.Proof, error) {
	var proof clusters.Proof
	if err := f.Cluster.AwaitHealthy(ctx, recoveryTimeout); err != nil {
		return proof, fmt.Errorf("%w: %w", errMissed, err)
	}
	nodes, err := r.nodes(ctx, f)
	if err != nil {
		return proof, err
	}
	aimed := f.op != 0 // aim has recorded its targets
	f.begin(f.names(nodes))
	for turn, node := range nodes {
		if !aimed {
			f.recordTarget(node, turn+1)
		}
		restarted, err := r.restart(ctx, f, node)
		proof = proof.And(restarted)
		if err != nil {
			return proof, err
		}
	}
	return proof, nil
}

// nodes returns those to restart, in order. Here `all` includes the KRaft controllers, as it does for an operator.
func (rollingRestart) nodes(ctx context.Context, f *firing) ([]int32, error) {
	nodes := slices.Concat(f.Cluster.Controllers(), f.Cluster.Brokers())
	if rack, named := f.rackName(); named {
		nodes, _ = f.rackNodes(rack)
	} else if f.role() != all {
		return f.aim(ctx)
	}
	if f.Cluster.Host().ZooKeeper(f.Setup.Cluster) {
		return without(nodes, f.Cluster.Controllers()...), nil
	}
	return nodes, nil
}

func (r rollingRestart) restart(ctx context.Context, f *firing, node int32) (clusters.Proof, error) {
	onto := r.version()
	active, err := f.Cluster.Halt(ctx, []int32{node}, clusters.Halt{Orderly: true, Onto: onto, Config: r.Config})
	if err != nil {
		return clusters.Proof{}, err
	}
	stopped := time.Now()
	proof, err := f.hold(ctx, active)
	if err == nil {
		err = f.Cluster.AwaitHealthy(ctx, recoveryTimeout)
	}
	if err == nil && len(r.Config) > 0 && slices.Contains(f.Cluster.Brokers(), node) {
		var changed clusters.Proof
		changed, err = f.Cluster.RunsWith(ctx, node, r.Config)
		proof = proof.And(changed)
	}
	if err != nil || onto == "" {
		return proof, err
	}
	version, err := f.Cluster.LoggedVersion(ctx, node, stopped)
	return proof.And(clusters.Proof{Landed: version == onto, Measured: "it came back as Kafka " + version}), err
}
