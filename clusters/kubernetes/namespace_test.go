package kubernetes

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v4"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/ordeal-harness/ordeal/clusters"
	"github.com/ordeal-harness/ordeal/internal/util/kubeapi"
)

func forbidden(reason string) error {
	return apierrors.NewForbidden(core("pods").GroupResource(), "pod", errors.New(reason))
}

func wantUsage(t *testing.T, err error, text string) {
	t.Helper()
	if _, usage := errors.AsType[*clusters.UsageError](err); !usage || !strings.Contains(err.Error(), text) {
		t.Errorf("got %v, want bad usage with %q", err, text)
	}
}

func TestEachMissingRightIsNamed(t *testing.T) {
	f := newFakeCluster(t)
	if err := f.ns.checkRights(t.Context()); err != nil {
		t.Fatal(err)
	}
	f.denied = []string{"patch jobs", "create pods/exec"}
	wantUsage(t, f.ns.checkRights(t.Context()), "you lack the right to patch jobs, create pods/exec; `ordeal role")
	if made := f.changes(); made != nil {
		t.Errorf("it did %v", made)
	}
}

func TestAPolicyAgainstNetAdminTakesOnlyTheNetworkAway(t *testing.T) {
	f := newFakeCluster(t)
	f.admit = func(pod corev1.Pod) error {
		if len(pod.Spec.Containers[0].SecurityContext.Capabilities.Add) > 0 {
			return forbidden(`violates PodSecurity "baseline:latest"`)
		}
		return nil
	}
	if err := f.ns.checkPolicy(t.Context()); err != nil {
		t.Fatal(err)
	}
	host := clusters.Host{Kind: clusters.Kubernetes, Namespace: f.ns}.For(clusters.Spec{Kafka: "4.0"})
	why := host.Lacks(clusters.Crashes, clusters.Network)
	if host.Has(clusters.Network) || !strings.Contains(why, "NET_ADMIN") {
		t.Errorf("the network: %q", why)
	}
	if !host.Has(clusters.Processes, clusters.Disks, clusters.Clocks, clusters.Topology, clusters.Controllers) {
		t.Error("more than the network is gone")
	}
	if intent := f.ns.Intent(); !strings.Contains(intent, "Left are") || !strings.Contains(intent, "baseline:latest") {
		t.Error(intent)
	}
}

func TestAQuotaThatIsUsedUpIsNoPolicy(t *testing.T) {
	f := newFakeCluster(t)
	f.admit = func(corev1.Pod) error { return forbidden("exceeded quota: team, requested: pods=1") }
	if err := f.ns.checkPolicy(t.Context()); err != nil || !f.ns.AllowsNetAdmin() {
		t.Errorf("%v; NET_ADMIN: %q", err, f.ns.noNetAdmin)
	}
}

func TestANamespaceThatAdmitsNoPodIsRefused(t *testing.T) {
	f := newFakeCluster(t)
	f.admit = func(corev1.Pod) error { return forbidden("images must come from our registry") }
	wantUsage(t, f.ns.checkPolicy(t.Context()), "images must come from our registry")
}

func TestTheRoleHasTheRulesAndNothingClusterWide(t *testing.T) {
	text, err := Role("007")
	if err != nil {
		t.Fatal(err)
	}
	var kinds []string
	for document := range strings.SplitSeq(text, "---\n") {
		var object struct {
			Kind     string
			Metadata struct{ Namespace any }
			Rules    []struct{ Resources, Verbs []string }
		}
		if err := yaml.Unmarshal([]byte(document), &object); err != nil || object.Metadata.Namespace != "007" {
			t.Errorf("%v in\n%s", err, document)
		}
		kinds = append(kinds, object.Kind)
		for i, rule := range object.Rules {
			if want := kubeapi.Rules()[i]; rule.Resources[0] != want.Resource || !slices.Equal(rule.Verbs, want.Verbs) {
				t.Errorf("%v is not %v", rule, want)
			}
		}
	}
	if !slices.Equal(kinds, []string{"ServiceAccount", "Role", "RoleBinding"}) {
		t.Error(kinds)
	}
	if _, err := Role("a\nkind: ClusterRole"); err == nil {
		t.Error("any text is taken for a namespace")
	}
}
