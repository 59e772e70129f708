package reports

import (
	"time"

	"github.com/ordeal-harness/ordeal/checker"
)

// The statuses of an [Entry].
const (
	// AsExpected means that the run's result is the one that its scenario expects, which may be a violation.
	AsExpected = "as-expected"
	// Unexpected means that the run has a result, and that its scenario expects another.
	Unexpected = "unexpected"
	// Skipped means that the scenario was not tried. It is never shown as a pass.
	Skipped = "skipped"
	// Errored means that the harness or the cluster could not finish the run.
	Errored = "error"
)

// MaxShards is the most shards that a suite can have.
const MaxShards = 1000

// Suite is the record of many runs.
type Suite struct {
	Started time.Time
	// Seconds is how long its runs have taken by the clock, side by side. It is zero if that is not known.
	Seconds float64
	// Shard, counted from 1, is its share of Shards. Both are 0 or 1 for a whole suite.
	Shard, Shards int
	// Seed is its first, and Plan tells which runs all its shards make together.
	Seed int64
	Plan string
	// Target tells one external cluster from another, without giving its address.
	Target string
	// Merged says that it was put together from other suites' folders.
	Merged bool
	// Incomplete says what is missing from it, such as a shard. An Entry stands for each such thing.
	Incomplete string
	// Earlier are the suites of the nights before, the oldest first. They are not part of suite.json.
	Earlier []Suite
	// Unread are the folders of earlier suites whose suite.json is damaged. They are not part of suite.json.
	Unread []string
	// Entries are in the order in which they were planned.
	Entries []Entry
}

// Entry is what became of one scenario on one version of Kafka.
type Entry struct {
	// Scenario is the scenario's name.
	Scenario string
	// Kafka is the version that it ran on, or empty.
	Kafka string
	// Seed is the one that the run was planned with. Where it is nil, only the Result tells.
	Seed *int64
	// Dir is the run's folder, relative to the suite's. It is empty if there is none.
	Dir string
	// Expected is the expectation in words, such as "pass" or "violation: key-reorder".
	Expected string
	// ExpectedVerdict is the verdict that the scenario expects. It is empty for an entry that stands
	// for no scenario, such as a missing shard.
	ExpectedVerdict string
	// Status is AsExpected, Unexpected, Skipped or Errored. Any other is reported as Errored,
	// and so is AsExpected without a Result.
	Status string
	// Detail is the reason for a skip, the error, or how the result differed. It may span lines.
	Detail string
	// Seconds is how long the run took.
	Seconds float64
	// Result is nil after a skip, and may be after an error.
	Result *checker.Result
	// Setup holds the flags, other than seed and version, that set the run apart from others of its
	// scenario. Only a merged suite has it.
	Setup string
	// Source is empty for a run of the suite itself, and else FromEarlierNight or FromSingleRun.
	Source string
	// Incomplete says that something stored is missing or damaged: a shard, or the run's folder.
	Incomplete bool
}

// The sources of an [Entry] that a merged suite shows beside its own.
const (
	// FromEarlierNight is a failure whose scenario has had no verdict since.
	FromEarlierNight = "earlier-night"
	// FromSingleRun is a run that belongs to no suite.
	FromSingleRun = "single-run"
)

// Subject is what stays the same from night to night. Only runs of one subject are compared.
type Subject struct{ Scenario, Kafka, Setup string }

// Subject returns what the run tested.
func (e Entry) Subject() Subject { return Subject{e.Scenario, e.Kafka, e.Setup} }

// Judged says whether the run was made and held to its expectation. One that was skipped, stopped
// or ended by an error says nothing about its scenario.
func (e Entry) Judged() bool {
	return e.Status == Unexpected || e.Status == AsExpected && e.Result != nil
}

// isGap says that it is no run, and stands for something whose runs cannot be shown, such as a missing shard.
func (e Entry) isGap() bool {
	return e.Status == Errored && e.Incomplete && e.Dir == "" && e.Result == nil && e.Expected == ""
}

// seed returns nil if it is not known, or if Ordeal did not make the run.
func (e Entry) seed() *int64 {
	if e.Result != nil && e.Result.Cluster.Driven {
		return &e.Result.Seed
	}
	return e.Seed
}

// NotRun says whether the suite stopped before it began the run.
func (e Entry) NotRun() bool {
	return e.Status == Errored && !e.Incomplete && e.Dir == "" && e.Result == nil && e.Seconds == 0
}
