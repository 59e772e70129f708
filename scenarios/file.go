package scenarios

import (
	"math"
	"reflect"
	"sync"
	"time"

	"github.com/ordeal-harness/ordeal/checker"
	"github.com/ordeal-harness/ordeal/clusters"
	"github.com/ordeal-harness/ordeal/history"
	"github.com/ordeal-harness/ordeal/nemesis"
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
	Version  int              `yaml:"version" default:"1" min:"1"`
	Name     string           `yaml:"name"`
	Claim    claim            `yaml:"claim" required:"true"`
	Duration time.Duration    `yaml:"duration" default:"10s" min:"100ms" max:"24h"`
	Cluster  clusters.Spec    `yaml:"cluster"`
	Topic    clusters.Topic   `yaml:"topic"`
	Workload workloads.Config `yaml:",inline"`
	Faults   []nemesis.Fault  `yaml:"faults" max:"100"`
	Suites   []string         `yaml:"suites" enum:"quick,full"`
	Expect   expect           `yaml:"expect"`
	Fix      any              `yaml:"fix"`
}

// formatVersion is the newest version of the file format that this release reads.
const formatVersion = 1

type claim struct {
	Delivery       string        `yaml:"delivery" default:"at-least-once"`
	Order          string        `yaml:"order" default:"key"`
	Allow          []string      `yaml:"allow"`
	Forbid         []string      `yaml:"forbid"`
	MaxUnavailable time.Duration `yaml:"max-unavailable" min:"1ms" max:"24h"`
	MaxLatency     time.Duration `yaml:"max-latency" min:"1ms" max:"24h"`
}

func writtenClaim(c history.Claim) claim {
	duration := func(seconds float64) time.Duration { return time.Duration(math.Round(seconds * 1e9)) }
	return claim{c.Delivery, c.Order, c.Allow, c.Forbid, duration(c.MaxUnavailable), duration(c.MaxLatency)}
}

func (c claim) recorded() history.Claim {
	return history.Claim{
		Delivery: c.Delivery, Order: c.Order, Allow: c.Allow, Forbid: c.Forbid,
		MaxUnavailable: c.MaxUnavailable.Seconds(), MaxLatency: c.MaxLatency.Seconds(),
	}
}

type expect struct {
	Verdict   string   `yaml:"verdict" enum:"pass,violation,inconclusive"`
	Anomalies []string `yaml:"anomalies"`
	Shows     []string `yaml:"shows"`
}

// fileShape is the result of newFileShape that the loader shares. Nobody changes it.
var fileShape = sync.OnceValue(newFileShape)

// newFileShape describes file, with the names that other packages own.
func newFileShape() *shape.Type {
	t := shape.Of[file](map[string][]string{
		"claim.delivery":   checker.Deliveries(),
		"claim.order":      checker.Orders(),
		"claim.allow":      checker.Kinds(),
		"claim.forbid":     checker.Kinds(),
		"expect.anomalies": checker.Kinds(),
		"expect.shows":     checker.Kinds(),
		"cluster.config":   clusters.Properties("broker"),
		"cluster.features": clusters.Properties("feature"),
		"topic.config":     clusters.Properties("topic"),

		"application.effects.*": workloads.EffectSources(),

		"producers.partitioner":          workloads.Partitioners(),
		"producers.handover.partitioner": workloads.Partitioners(),
	})
	t.Field("faults").Type.Item.SetUnion(faultKinds())
	return t
}

// faultKinds describes the keys of a fault that depend on its kind.
func faultKinds() *shape.Union {
	action, _ := reflect.TypeFor[nemesis.Fault]().FieldByName("Action")
	union := &shape.Union{Selector: "kind", Index: action.Index}
	settings := clusters.Properties("broker")
	for _, syntax := range nemesis.Syntaxes() {
		variant := shape.NewVariant(syntax.Kind, syntax.Action, map[string][]string{syntax.Kind + ".config": settings})
		variant.Doc = syntax.Summary
		variant.Keys = syntax.Keys
		variant.Type.Describe("", syntax.Descriptions)
		union.Variants = append(union.Variants, variant)
	}
	return union
}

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
