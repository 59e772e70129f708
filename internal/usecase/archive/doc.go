// Package archive writes the reports of stored runs again: one run, one suite, the shards of a
// suite, or many nights of those; or a hunt or an audit (kinds.go).
//
// It finds every suite and run below a folder (search.go), joins shards into suites (shards.go), and
// sorts the suites into nights (nights.go). The newest night's runs are judged again (runs.go).
//
// A stored failure leaves the report in one way only: a later night has a verdict for the same
// scenario, version and flags. Damage never makes a verdict milder.
package archive
