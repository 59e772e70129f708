package history

// The codes of a Problem event, which are in its Key. A history of version 1 has none.
const (
	// ProblemInterrupted means that the user stopped the run.
	ProblemInterrupted = "interrupted"
	// ProblemHarness means that the run ended with an error of Ordeal's, which its caller also got.
	ProblemHarness = "harness-error"
	// ProblemNodeDied means that a node died and no fault had asked for it.
	ProblemNodeDied = "node-died"
	// ProblemFaultFailed means that a fault could not be carried out.
	ProblemFaultFailed = "fault-failed"
	// ProblemNotRecovered means that the cluster did not become healthy after the faults.
	ProblemNotRecovered = "not-recovered"
	// ProblemNotDrained means that the workload could not finish or the final read failed.
	ProblemNotDrained = "not-drained"
	// ProblemUnverified means that the plan already knew of something that the run cannot show.
	ProblemUnverified = "unverified"
	// ProblemIncomplete means that another tool's output lacks what a pass needs.
	ProblemIncomplete = "incomplete"
)
