package audit

import (
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ordeal-harness/ordeal/clusters"
)

// auditedTopic returns the audit of sound clients on a topic, with | for a line's end.
func auditedTopic(t *testing.T, name, text string) *Audit {
	t.Helper()
	r := Request{Producer: "p", Topic: name, Client: "java"}.in(deployed{"p": "", name: text}.save(t, asItIs))
	r.MinISR = 2
	a, err := New(r)
	if err != nil {
		t.Fatal(err)
	}
	return a
}

func TestWhatARunMakesOfRemoval(t *testing.T) {
	const (
		strimzi = "apiVersion: kafka.strimzi.io/v1beta2|kind: KafkaTopic|metadata:|  name: orders|spec:|" +
			"  partitions: 3|  replicas: 3|  config:|"
		cleaner = " min.cleanable.dirty.ratio=0.01 min.compaction.lag.ms=0"
		rolls   = " segment.ms=500"
	)
	for _, c := range []struct {
		name, file, text, inRun string
		shown                   []string
	}{
		{"Kafka's defaults", "t.properties",
			"cleanup.policy=delete|retention.ms=604800000|retention.bytes=-1|segment.ms=604800000", "",
			[]string{"retention.ms=604800000 (longer than the run)", "down or behind for longer than 7 days"}},
		{"for ever", "t.properties", "retention.ms=9223372036854775807|retention.bytes=10737418240", "",
			[]string{"(more than the run writes)", "more than 10737418240 bytes behind"}},
		{"minutes", "t.properties", "retention.ms=600000", "retention.ms=600000" + rolls,
			[]string{"t.properties:1: retention.ms: one deployment or repair can take longer than 10 minutes"}},
		{"a small size", "t.properties", "retention.bytes=1048576", "retention.bytes=1048576" + rolls, nil},
		{"Strimzi's, compacted", "t.yaml",
			strimzi + "    cleanup.policy: compact|    segment.ms: 86400000|    min.compaction.lag.ms: 3600000|" +
				"    retention.ms: 1000",
			"cleanup.policy=compact" + cleaner + rolls,
			[]string{"segment.ms=86400000 (run as 500)", "lag.ms=3600000 (run as 0)", "only each key's last record"}},
		{"Strimzi's, with both", "t.yaml",
			strimzi + `    cleanup.policy: "delete, compact"|    retention.ms: "120000"`,
			"cleanup.policy=compact,delete" + cleaner + " retention.ms=120000" + rolls, nil},
		{"a list of YAML's", "t.yaml", "config:|  cleanup.policy: [compact, delete]",
			"cleanup.policy=compact,delete" + cleaner + rolls, nil},
		{"a list of kafka-configs'", "t.properties", "cleanup.policy=[compact,delete]",
			"cleanup.policy=compact,delete" + cleaner + rolls, nil},
		{"the compacted one of two", "t.yaml",
			strimzi + "    retention.ms: -1|---|" + strings.Replace(strimzi, "orders", "statuses", 1) +
				"    cleanup.policy: compact",
			"cleanup.policy=compact" + cleaner + rolls, []string{"the weakest is judged: statuses"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			a := auditedTopic(t, c.file, c.text)
			leavesOpen(t, a)
			mustShow(t, a.Report.Text(""), c.shown...)
			s, err := a.models.scenario(a.Claim, a.models.faults(clusters.Host{Kind: "docker"}), imitations)
			if err != nil {
				t.Fatal(err)
			}
			var inRun []string
			for _, name := range slices.Sorted(maps.Keys(s.Topic.Config)) {
				if name != minISR && name != unclean {
					inRun = append(inRun, name+"="+s.Topic.Config[name])
				}
			}
			if got := strings.Join(inRun, " "); got != c.inRun {
				t.Errorf("the run's topic has %q, want %q", got, c.inRun)
			}
			untested := a.models[0].removalUntested(clusters.Host{Kind: "embedded"})
			onDocker := a.models[0].removalUntested(clusters.Host{Kind: "docker"})
			if (len(untested) > 0) != (c.inRun != "") || onDocker != nil {
				t.Errorf("the embedded cluster leaves %q untested", untested)
			}
		})
	}
}

func TestTheGroupIsDownForLongerThanAShortRetention(t *testing.T) {
	a := auditedTopic(t, "t", "retention.ms=30000")
	leavesOpen(t, a, "lost-delivery")
	// The proof must have the same outage.
	s, err := a.fix().models.scenario(a.Claim, a.models.faults(clusters.Host{}).after(a.fix().models), imitations)
	if err != nil {
		t.Fatal(err)
	}
	down := 0
	for _, f := range s.Faults {
		if f.Kind == crashConsumer && f.For > 30*time.Second {
			down++
		}
	}
	if down != 2 {
		t.Errorf("%d members are down for longer than the retention", down)
	}
}

func TestOnlyKafkaCompactsTransactions(t *testing.T) {
	files := deployed{
		"p": "transactional.id=a|isolation.level=read_committed", "t": "cleanup.policy=compact|min.insync.replicas=2",
	}
	for kind, compacts := range map[string]bool{"docker": true, "embedded": false} {
		a, err := New(Request{Producer: "p", Topic: "t", Client: "java"}.in(files.save(t, asItIs)))
		if err == nil {
			err = a.fitRemoval(clusters.Host{Kind: kind})
		}
		if err != nil {
			t.Fatal(err)
		}
		reasons := strings.Join(a.Report.unmodelledReasons(), "\n")
		if a.models[0].compacts != compacts || strings.Contains(reasons, "--cluster docker") == compacts {
			t.Errorf("on %s, compacts is %t, and the reasons are %q", kind, a.models[0].compacts, reasons)
		}
	}
}
