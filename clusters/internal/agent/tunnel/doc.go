// Package tunnel carries TCP connections between two loopbacks, Ordeal's and a container's, over one byte stream.
// That stream is the agent's standard input and output, so a tunnel works wherever the daemon's API does, and
// only its two ends can use it.
//
// Faults rely on how a connection ends, so that is carried too: a port that nothing listens on refuses, a reset
// arrives as a reset, one direction can close before the other, and a reader that stops holds up its writer and
// nobody else.
//
// The agent is compiled with this package, so it may import only what ../program.mod lists.
package tunnel
