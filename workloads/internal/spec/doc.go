// Package spec holds the `producers`, `consumers` and `application` sections of a scenario: their keys, their
// defaults, and the combinations that contradict themselves.
//
// A zero field means "absent". Resolve fills in every default, so the packages that run a workload never ask whether
// a key was written. Kafka's properties follow the Java client's rules.
//
// The tags `enum`, `min` and `max` are enforced by the scenario's loader, and not again here.
package spec
