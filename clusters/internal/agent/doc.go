// Package agent provides the small program that runs beside each node, and the client that calls it. A back end
// gets the program from [For], runs it in the node's network namespace with the node's disk at protocol.Root,
// and hands its standard streams to [NewClient].
//
// The program must be a static Linux build, whatever Ordeal itself was built for. With the build tag
// prebuilt_agent, Ordeal holds the executables that `make build` put in the folder prebuilt. Otherwise, as after
// `go install` or in another module's test, it compiles the embedded source with the Go toolchain on the PATH.
// That downloads the modules of program.mod if the module cache lacks them.
package agent
