package clusters

import (
	"slices"
	"strings"
	"testing"
)

// A method with a wrong signature would silently take a capability away, so they are spelt out here.
func TestWhatEachBackEndOffers(t *testing.T) {
	all := []Capability{Replication, Controllers, Crashes, Processes, Network, Disks, Topology}
	for kind, want := range map[string][]Capability{
		Docker:     all,
		Kubernetes: all,
		Embedded:   {Crashes, Topology},
		External:   {Replication},
		"dokcer":   nil,
	} {
		for _, capability := range all {
			h := Host{Kind: kind}
			offered := slices.Contains(want, capability)
			if h.Has(capability) != offered || (h.Lacks(capability) == "") != offered {
				t.Errorf("%s, %s: has it: %v; lacks: %q", kind, capability, h.Has(capability), h.Lacks(capability))
			}
		}
	}
	if why := (Host{Kind: Embedded}).Lacks(Crashes, Replication); why != "needs real Kafka in Docker" {
		t.Error(why)
	}
}

// These interfaces give no capability, so the compiler checks them.
var (
	_ prober       = (*dockerBackend)(nil)
	_ machineHost  = (*dockerBackend)(nil)
	_ monitor      = (*dockerBackend)(nil)
	_ logSource    = (*dockerBackend)(nil)
	_ restricted   = (*kubernetesBackend)(nil)
	_ machineHost  = (*kubernetesBackend)(nil)
	_ monitor      = (*kubernetesBackend)(nil)
	_ logSource    = (*kubernetesBackend)(nil)
	_ logSource    = (*embeddedBackend)(nil)
	_ topicCreator = (*embeddedBackend)(nil)
	_ topicCreator = (*externalBackend)(nil)
)

func TestAnUnknownKindStartsNothing(t *testing.T) {
	for _, kind := range []string{"", "dokcer", Auto} {
		_, err := Start(t.Context(), Host{Kind: kind}, Spec{Brokers: 1, Controllers: 1}, Options{})
		if err == nil || !strings.Contains(err.Error(), "is not known") {
			t.Errorf("%q: %v", kind, err)
		}
	}
}

func TestASpecThatWouldBeIgnoredIsRefused(t *testing.T) {
	for _, s := range []Spec{
		{Kafka: "4.0"},
		{Metadata: "zookeeper"},
		{Features: map[string]string{"transaction.version": "0"}},
		{Config: map[string]string{"unclean.leader.election.enable": "true"}},
	} {
		if why := (Host{Kind: Embedded}).Cannot(s); !strings.HasSuffix(why, "needs real Kafka in Docker") {
			t.Errorf("%+v: %q", s, why)
		}
		if (Host{Kind: External, Remote: &Remote{}}).Cannot(s) == "" {
			t.Errorf("%+v is accepted on an external cluster", s)
		}
	}
}

func TestAFaultNeedsItsCapability(t *testing.T) {
	ctx := t.Context()
	h := Host{Kind: Embedded}
	c := newCluster(h.backend(), h, Spec{}, Options{})
	nodes := []int32{1}
	failure := func(_ any, err error) error { return err }
	for name, err := range map[string]error{
		"stop":     failure(c.Halt(ctx, nodes, Halt{Orderly: true})),
		"wipe":     failure(c.Halt(ctx, nodes, Halt{Wipe: true})),
		"upgrade":  failure(c.Halt(ctx, nodes, Halt{Onto: DefaultKafka})),
		"pause":    failure(c.Pause(ctx, nodes)),
		"links":    failure(c.DisruptLinks(ctx, Links{LosePercent: 100})),
		"reassign": failure(c.Reassign(ctx, Partition{}, nodes)),
	} {
		if err == nil || !strings.Contains(err.Error(), "needs real Kafka") {
			t.Errorf("%s: %v", name, err)
		}
	}
}
