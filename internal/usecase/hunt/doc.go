// Package hunt looks for violations that nobody has written a scenario for.
//
// It works like a coverage-guided fuzzer. A hunt keeps a scenario's claim and settings, and mutates its faults, their
// timing and its load (generator.go, faults.go). A run's coverage is the set of states that its history shows, such
// as an election during a commit (states.go). A scenario that reached a new state joins the corpus and is mutated
// further. A run's folder is kept if it has a new set of anomalies or a problem (record.go).
//
// Runs are made side by side, in rounds (round.go, search.go).
//
// The package knows no fault by name: it draws what a mix would draw, and asks each fault for its traits.
//
// A seed fixes the first runs only, because the corpus depends on what real runs reach.
package hunt
