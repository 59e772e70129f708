// Package spec holds the `producers` and `consumers` sections of a scenario: their keys, their
// defaults, and the combinations that contradict themselves.
//
// A zero field means "absent". Resolve fills in every default, so the packages that run a
// workload never ask whether a key was written. Kafka's properties follow the Java client's rules.
package spec
