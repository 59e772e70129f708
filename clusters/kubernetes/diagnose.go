package kubernetes

import (
	"context"
	"errors"
	"fmt"

	"github.com/ordeal-harness/ordeal/clusters"
	"github.com/ordeal-harness/ordeal/clusters/internal/nodes"
)

// Diagnose says whether the default cluster can run in the namespace, with the host's Kafka or Image. It takes the
// steps that a run takes before Kafka starts, up to the first that fails. The last starts one pod, if confirm agrees,
// and its refusal is the only error.
func (t Target) Diagnose(
	ctx context.Context, h clusters.Host, confirm func(intent string) error,
) (findings []clusters.Finding, err error) {
	passed := func(name, detail string, err error) bool {
		findings = append(findings, clusters.NewFinding(name, detail, err))
		return err == nil
	}
	ns, err := t.connect()
	if !passed("config", fmt.Sprint(ns), err) || !passed("rights", "all of `ordeal role`", ns.checkRights(ctx)) {
		return findings, nil
	}
	err = ns.checkPolicy(ctx)
	policy := "pods may have NET_ADMIN, so every fault can run"
	if !ns.AllowsNetAdmin() {
		policy = ns.faultsLeft()
	}
	if !passed("policy", policy, err) {
		return findings, nil
	}
	if room, err := ns.describeRoom(ctx); !passed("quota", room, err) {
		return findings, nil
	}
	if err := confirm(fmt.Sprintf("In %s, Ordeal would start one pod, and delete it.", ns)); err != nil {
		return findings, err
	}
	image := ns.imageOf(h)
	r, err := ns.startPods(ctx, nodes.Config{Controllers: []int32{1}}, []string{image})
	if !passed("image", image+" started in a pod", err) {
		return findings, nil
	}
	err = r.Prepare(ctx, func(error) {})
	passed("reach", "reached that pod, and set up its network", errors.Join(err, r.Close()))
	return findings, nil
}

func (ns *Namespace) describeRoom(ctx context.Context) (string, error) {
	fit, tightest, err := ns.client.Room(ctx, ns.clusterDemand(clusters.UsualNodes))
	switch {
	case err != nil:
		return "", err
	case tightest == "":
		return "the namespace has none that limits Ordeal", nil
	case fit == 0:
		return "", fmt.Errorf("no room for a cluster of %d nodes: %s", clusters.UsualNodes, tightest)
	}
	return fmt.Sprintf("room for %d of the default cluster: %s", fit, tightest), nil
}
