// Package produce runs a workload's producers.
package produce
