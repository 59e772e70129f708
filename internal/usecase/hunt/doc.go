// Package hunt looks for violations that nobody has written a scenario for.
//
// It keeps a scenario's claim and settings, and varies its faults, their timing and its load. A plan
// whose run reached a state that no earlier run did is varied further, as a fuzzer's inputs are.
package hunt
