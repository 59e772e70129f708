// Package run is the sequence of one run: plan, start the cluster, load it under faults, heal,
// drain, read, check and report. It owns the run folder, and removes all else that it made.
package run
