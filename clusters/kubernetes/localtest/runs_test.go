//go:build kubernetes

package localtest

import (
	"path/filepath"
	"regexp"
	"testing"

	"github.com/ordeal-harness/ordeal/reports"
)

const fourScenarios = "keyed add-partitions acks-1-failover acks-all-failover"

// allAsExpected also requires that each run's brokers were on both nodes.
func allAsExpected(t *testing.T, o *ordeal, runs int) {
	t.Helper()
	s := o.suite()
	if len(s.Entries) != runs || s.Incomplete != "" {
		t.Errorf("the report has %d runs: %s", len(s.Entries), s.Incomplete)
	}
	for _, e := range s.Entries {
		if e.Status != reports.AsExpected {
			t.Errorf("%s is %s: %s", e.Scenario, e.Status, e.Detail)
		}
	}
	printed := read(t, o.log)
	logs, _ := filepath.Glob(filepath.Join(o.out, "shard-*", "shard.log"))
	for _, log := range logs {
		printed += read(t, log)
	}
	clusters := regexp.MustCompile(`broker 1 on (node-.), broker 2 on (node-.)`).FindAllStringSubmatch(printed, -1)
	if len(clusters) == 0 {
		t.Error("it did not say where the brokers ran")
	}
	for _, placed := range clusters {
		if placed[1] == placed[2] {
			t.Error(placed[0])
		}
	}
}

// The other tests have images with a class-data archive. This one has none, as the official image has none.
func TestScenariosGiveTheirVerdicts(t *testing.T) {
	o := newNamespace(t).start("verify --kafka-repository ordeal/kafka " + fourScenarios)
	o.expect(0)
	allAsExpected(t, o, 4)
}

// A fault that does not land makes its run inconclusive, so each of these has the proofs of its faults.
func TestFaults(t *testing.T) {
	for _, name := range []string{
		"flaky-network", "controller-failover", "power-loss-one", "reassign",
		"bad-disk", "clock-skew", "rolling-upgrade",
	} {
		t.Run(name, func(t *testing.T) {
			o := newNamespace(t).start("verify " + name)
			o.expect(0)
			allAsExpected(t, o, 1)
			for _, f := range o.suite().Entries[0].Result.Faults {
				if !f.Landed {
					t.Errorf("%s did not land. %s", f.Kind, f.LeftOut)
				}
			}
		})
	}
}

func TestARestrictedNamespaceHasAllButTheNetworkFaults(t *testing.T) {
	n := newNamespace(t)
	n.kubectl("label", "namespace", n.name, "pod-security.kubernetes.io/enforce=restricted")
	n.start("doctor").expect(0, "The namespace forbids NET_ADMIN", "✓ reach")
	n.start("run acks-1-failover").expect(2, "isolate needs NET_ADMIN, which this namespace forbids")
	scenario := small(t, "kill", "duration: 4s\nfaults: [{kind: kill, at: 1s, for: 1s}]")
	n.start("run "+scenario).expect(0, "exited with status 137")
}

func TestARunWhoseBrokerIsEvictedIsNoPass(t *testing.T) {
	n := newNamespace(t)
	o := n.start("run " + small(t, "long", "duration: 60s"))
	o.await("long: load")
	n.kubectl("delete", "pods", "--wait=false", "-l", "batch.kubernetes.io/job-completion-index=0")
	o.expect(3, "INCONCLUSIVE", "is gone: the pod ", "was deleted") // as for any node that dies by itself
}
