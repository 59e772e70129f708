// Package scantest starts one node of real Kafka on loopback, with no proxy before it, for the long tests and the
// benchmark of `ordeal scan`. It needs Java and Maven.
package scantest
