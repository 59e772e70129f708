// Package scenarios loads scenario files, and holds the catalogue of those that ship with Ordeal.
//
// A scenario is data: a claim, a cluster, a workload and faults. Its keys are the tagged fields of
// the structs that it configures, in clusters, workloads and nemesis. The loader, the JSON Schema
// and the key reference in docs/scenarios.md are all made from those tags, the list of faults in
// nemesis, and the descriptions in keys.yaml; after changing one, run `go generate ./scenarios`.
//
// A Scenario that loads is complete and possible: its defaults are filled in, and every section has
// passed its package's own validation, with and without the file's fix. Whether a given kind of
// cluster can do its faults is not judged here. A mistake in a file is reported as
// "FILE:LINE: KEY: what is wrong; what to do".
package scenarios

//go:generate go test -run ^TestGeneratedFilesAreCurrent$ . -update
