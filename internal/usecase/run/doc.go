// Package run is the sequence of one run: plan it, start the cluster, load it under faults, repair,
// drain, read the log back, check and report.
//
// A [Request] is what the user asked for. It gives a [Job]: a scenario with a host and a seeded plan,
// to which the user has agreed where that is needed. A [Runner] runs jobs, each into a run folder, and
// removes all else that it made. A [Stored] run is such a folder, which anybody may have written.
package run
