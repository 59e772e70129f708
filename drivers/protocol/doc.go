// Package protocol is Ordeal's side of the line protocol, through which a client library in a child
// process acts as one producer or one consumer. docs/clients.md specifies it.
//
// The package checks the form of each line and whether its first word is expected. What a sequence of
// lines means is left to the caller: a workload during a run, or the conformance test.
package protocol
