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
	// Shard, counted from 1, is its share of Shards. Both are 0 or 1 for a whole suite.
	Shard, Shards int
	// Seed is its first, and Plan tells which runs all its shards make together.
	Seed int64
	Plan string
	// Merged says that it was put together from other suites' folders.
	Merged bool
	// Incomplete says what is missing from it, such as a shard. An Entry stands for each such thing.
	Incomplete string
	// Earlier are the suites of the nights before, the oldest first. They are not part of suite.json.
	Earlier []Suite
	// Entries are in the order in which they ran.
	Entries []Entry
}

// Entry is what became of one scenario on one version of Kafka.
type Entry struct {
	// Scenario is the scenario's name.
	Scenario string
	// Kafka is the version that it ran on, or empty.
	Kafka string
	// Dir is the run's folder, relative to the suite's. It is empty if there is none.
	Dir string
	// Expected is the expectation in words, such as "pass" or "violation: key-reorder".
	Expected string
	// Status is AsExpected, Unexpected, Skipped or Errored. Any other is reported as Errored,
	// and so is AsExpected without a Result.
	Status string
	// Detail is the reason for a skip, the error, or how the result differed. It may span lines.
	Detail string
	// Seconds is how long the run took.
	Seconds float64
	// Result is nil after a skip or an error.
	Result *checker.Result
}
