// Package shrink cuts a run that found a violation down to a scenario for a bug report.
//
// It writes the stored run's faults out with the times at which they fired (stored.go), removes faults by halves, and
// then tries less time and a smaller load (search.go, cuts.go). It knows no fault by name.
//
// No run is certain to reproduce. So a cut is kept only after several runs have reproduced, it may miss about as
// often as the original did, and the result is measured with runs of its own. The result is small, not minimal.
package shrink
