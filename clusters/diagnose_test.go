package clusters

import (
	"errors"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
)

func failed(f Finding) bool { return !f.OK }

func TestDockerDesktopHasAllThatARunNeeds(t *testing.T) {
	daemon := &mockDaemon{agent: mockAgent{memory: 4 << 30}}
	daemon.start(t)
	findings := Diagnose(t.Context(), Host{}, func(note string) { t.Error(note) })
	if len(findings) != 7 || slices.ContainsFunc(findings, failed) || len(daemon.containers) > 0 {
		t.Errorf("%+v, and it left %v", findings, daemon.containers)
	}
}

func TestDoctorAndARunFailAlike(t *testing.T) {
	works := mockAgent{memory: 4 << 30}
	noRules := mockAgent{memory: 4 << 30, rulesErr: syscall.EPROTONOSUPPORT}
	for name, test := range map[string]struct {
		daemon          *mockDaemon
		finding, remedy string
	}{
		"no nf_tables":           {&mockDaemon{agent: noRules}, "rules", "modprobe nf_tables"},
		"the same, on first use": {&mockDaemon{agent: noRules, noWarmImage: true}, "rules", "modprobe nf_tables"},
		"memory in use":          {&mockDaemon{agent: mockAgent{memory: 1 << 30}}, "memory", "give Docker more"},
		"no attach":              {&mockDaemon{agent: works, refuses: "/attach"}, "reach", "any proxy of its socket"},
		"no network":             {&mockDaemon{agent: works, refuses: "/networks/create"}, "reach", "denied by policy"},
		"hangs":                  {&mockDaemon{agent: works, hangsAt: "/start"}, "reach", "restart it"},
	} {
		t.Run(name, func(t *testing.T) {
			test.daemon.start(t)
			note := func(note string) { t.Error("it went on to a slow step: " + note) }
			var doctor sync.WaitGroup
			var findings []Finding
			doctor.Go(func() { findings = Diagnose(t.Context(), Host{}, note) })
			_, err := Start(t.Context(), Host{Kind: Docker}, Spec{Brokers: 3, Controllers: 1}, Options{Note: note})
			doctor.Wait()

			if _, final := errors.AsType[*UnusableError](err); !final || !strings.Contains(err.Error(), test.remedy) {
				t.Fatalf("the run: %v", err)
			}
			if !slices.Contains(findings, Finding{Name: test.finding, Detail: err.Error()}) {
				t.Errorf("the run says %q, and doctor %+v", err, findings)
			}
			if len(test.daemon.containers) > 0 {
				t.Errorf("they left %v", test.daemon.containers)
			}
		})
	}
}

func TestAClusterThatIsTooLargeLeavesRoomForOthers(t *testing.T) {
	(&mockDaemon{agent: mockAgent{memory: 2 << 30}}).start(t)
	_, err := Start(t.Context(), Host{Kind: Docker}, Spec{Brokers: 7, Controllers: 3}, Options{})
	if _, final := errors.AsType[*UnusableError](err); final || !strings.Contains(err.Error(), "10 nodes need") {
		t.Error(err)
	}
}

func TestAutoDoesNotPassOverABrokenDaemon(t *testing.T) {
	(&mockDaemon{refuses: "/_ping"}).start(t)
	hosts, err := Choose(t.Context(), Choice{Cluster: Auto}, func(note string) { t.Error(note) })
	if err == nil || !strings.Contains(err.Error(), "denied by policy") {
		t.Error(hosts, err)
	}
}
