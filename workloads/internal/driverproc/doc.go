// Package driverproc is Ordeal's side of the line protocol, through which a client library in a child
// process acts as one producer or one consumer. docs/clients.md describes the protocol.
package driverproc
