package scenarios

import (
	"sync"
	"time"

	"github.com/ordeal-harness/ordeal/checker"
	"github.com/ordeal-harness/ordeal/clusters"
	"github.com/ordeal-harness/ordeal/nemesis"
	"github.com/ordeal-harness/ordeal/scenarios/internal/describe"
	"github.com/ordeal-harness/ordeal/scenarios/internal/shape"
	"github.com/ordeal-harness/ordeal/workloads"
)

// The bounds on Options.Duration, which are those in the tags of file.Duration.
const (
	minDuration = 100 * time.Millisecond
	maxDuration = 24 * time.Hour
)

// file is a scenario as it is written.
type file struct {
	Version  int              `yaml:"version" default:"1" min:"1" doc:"The version of this format."`
	Name     string           `yaml:"name" doc:"The name in results and run folders: letters, digits, spaces, dots, hyphens and underscores. The default is the file's name."`
	Claim    claim            `yaml:"claim" required:"true" doc:"The promise on trial."`
	Duration time.Duration    `yaml:"duration" default:"10s" min:"100ms" max:"24h" doc:"How long the load lasts."`
	Cluster  clusters.Spec    `yaml:"cluster" doc:"The cluster to start."`
	Topic    clusters.Topic   `yaml:"topic" doc:"The topics of the run."`
	Workload workloads.Config `yaml:",inline"`
	Faults   []nemesis.Fault  `yaml:"faults" max:"100" doc:"What breaks, and when."`
	Suites   []string         `yaml:"suites" enum:"quick,full" doc:"The suites of verify that a catalogue scenario is in. Every one is in full."`
	Expect   expect           `yaml:"expect" doc:"The result that verify asks for. The checker never sees it."`
	Fix      any              `yaml:"fix" doc:"Settings that run --fixed lays over this file, with which it passes."`
}

// formatVersion is the newest version of the file format that this release reads.
const formatVersion = 1

type claim struct {
	Delivery string   `yaml:"delivery" default:"at-least-once" doc:"How many times each record takes effect."`
	Order    string   `yaml:"order" default:"key" doc:"Which records take effect in the order in which they were sent."`
	Allow    []string `yaml:"allow" doc:"Anomalies to allow, whatever delivery and order say."`
	Forbid   []string `yaml:"forbid" doc:"Anomalies to forbid, whatever delivery and order say."`
}

type expect struct {
	Verdict   string   `yaml:"verdict" enum:"pass,violation,inconclusive" doc:"The verdict. The default is violation if anomalies are listed, and otherwise pass."`
	Anomalies []string `yaml:"anomalies" doc:"Anomalies that must be reported as violations. Others may come too."`
	Shows     []string `yaml:"shows" doc:"Anomalies that must be reported as allowed."`
}

// fileShape describes file, with the names that other packages own. Nobody changes the result.
var fileShape = sync.OnceValue(func() *shape.Type {
	return shape.Of[file](map[string][]string{
		"claim.delivery":   checker.Deliveries(),
		"claim.order":      checker.Orders(),
		"claim.allow":      checker.Kinds(),
		"claim.forbid":     checker.Kinds(),
		"expect.anomalies": checker.Kinds(),
		"expect.shows":     checker.Kinds(),
		"cluster.config":   clusters.Properties("broker"),
		"cluster.features": clusters.Properties("feature"),
		"topic.config":     clusters.Properties("topic"),
	})
})

// fixable returns the top-level keys that a fix may hold: all but those about the file itself.
func fixable(t *shape.Type) (keys []string) {
	for _, key := range t.Keys() {
		switch key {
		case "version", "name", "suites", "expect", "fix":
		default:
			keys = append(keys, key)
		}
	}
	return keys
}

// Schema returns a JSON Schema (draft 7) of the scenario file, for editors. It describes the clean
// form of each key. The loader also takes other spellings, and checks how keys fit together.
func Schema() []byte {
	t := fileShape()
	return describe.Schema("Ordeal scenario", t, fixable(t))
}
