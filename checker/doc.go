// Package checker judges a history against a claim. It is pure: it sees the history and the claim,
// never what a scenario expects, and the same input gives the same [Result] on any number of cores.
//
// Detection is separate from policy. Every check runs on every history and finds all that it can;
// the claim then says which findings are allowed. A pass needs evidence: a history that could not
// have shown the claim broken is inconclusive, with the reason.
//
// Each guarantee has a file, whose comments say what is promised, what the evidence is, and which
// legal behaviour looks like a violation. The terms are those of docs/guarantees.md. A check
// is a method of check with a line in allChecks. It reads the shared facts, and calls addAnomaly.
//
// No check knows the name of a back end or a fault: it asks the header what the cluster can do and
// which traits a fault has. version1.go fills those in for results that were stored without them.
package checker
