// Package run is the sequence of one run: plan it, start the cluster, load it under faults, repair,
// drain, read the log back, check and report.
//
// A [Request] is what the user asked for. It gives a [Job]: a scenario with a host and a seeded plan,
// to which the user has agreed where that is needed. A [Runner] runs jobs, each into a run folder, and
// removes all else that it made. A [Stored] run is such a folder, which anybody may have written.
//
// Runs go side by side only where none can change another's verdict. Each job demands its own topics, its own
// cluster or the whole machine (limits.go). The schedule gives it a slot, which holds one cluster, and a batch begins
// each run as soon as the schedule has room for it.
package run
