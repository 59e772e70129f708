// Package capacity keeps a workload within the memory and the open files that its process may use.
//
// Check refuses, before anything starts, a workload whose estimate does not fit. An estimate cannot
// foresee faults that prolong the load or add members, so Watch ends a run that nears either limit.
package capacity
