// Package shrink cuts a run that found a violation down to a scenario for a bug report.
//
// No run is certain to reproduce. So a cut is kept only after several runs have, it is forgiven as
// many misses as the whole scenario suggests, and the result is measured with runs of its own.
package shrink
