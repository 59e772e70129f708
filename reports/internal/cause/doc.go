// Package cause explains a violation from its evidence and the run's settings. It never sees which
// scenario ran.
//
// A rule states a cause only if an example shows its mechanism and the settings allow it. A fault
// is part of that cause only if the history ties it to the records. Where no rule fits, the faults
// that were active are given as what they are: a coincidence in time.
package cause
