package scenarios

import (
	"time"

	"github.com/ordeal-harness/ordeal/clusters"
	"github.com/ordeal-harness/ordeal/history"
	"github.com/ordeal-harness/ordeal/internal/util/secret"
	"github.com/ordeal-harness/ordeal/nemesis"
	"github.com/ordeal-harness/ordeal/workloads"
)

// Scenario is a valid scenario with its defaults filled in and its Options applied.
type Scenario struct {
	// Name is safe as part of a folder's name. It may have spaces and letters of any script.
	Name string
	// Summary is the first line of the file's opening comment, if it has one.
	Summary string
	// Section is its folder in the catalogue, such as "order", and otherwise empty.
	Section string
	Claim   history.Claim
	// Duration is how long the load lasts.
	Duration time.Duration
	Cluster  clusters.Spec
	Topic    clusters.Topic
	Workload workloads.Config
	Faults   []nemesis.Fault
	// Suites are the suites that the file names. A catalogue scenario is in "full" without naming it.
	Suites []string
	Expect Expect
	// HasFix says that the file can be loaded with Options.Fixed.
	HasFix bool
	// Source is the file as it was given, whatever the Options, unless that held a secret.
	Source []byte
	// Secrets were written in the file. A variable stands for each, in Source and in the other fields.
	Secrets secret.Values
}

// Setup returns what the scenario's faults depend on.
func (s *Scenario) Setup() nemesis.Setup {
	return nemesis.Setup{Cluster: s.Cluster, Topic: s.Topic, Duration: s.Duration, Workload: s.Workload}
}

// Expect is the result that a scenario should give. The checker never sees it.
type Expect struct {
	// Verdict is one of the checker's verdicts, never empty.
	Verdict string
	// Anomalies must all be reported as violations. Others may come too.
	Anomalies []string
	// Shows must all be reported as allowed.
	Shows []string
}

// Options change a scenario as it is loaded. The zero value loads the file as it is written.
type Options struct {
	// Fixed lays the file's fix over it, and expects a pass. It is an error if the file has no fix.
	Fixed bool
	// Duration, unless it is zero, replaces the file's. The faults' times move with it.
	Duration time.Duration
	// Client is for whoever runs the scenario: the library of the clients for which it names none.
	Client string
}
