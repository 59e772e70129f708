// Package explain follows one record, key or offset through a history.
//
// It judges nothing and builds no index: one pass keeps the events of the chosen records (follow.go), with the commits,
// requests and faults that may turn out to concern them. An offset takes a pass before that, to learn its records.
package explain
