// Package containers is the runtime of Kafka's nodes in Docker. Each is two containers: a sidecar, which owns the
// network namespace and runs the agent, and Kafka's JVM, which joins it. They share a volume.
// Killing and starting the JVM's container therefore keeps the node's address, disk and link faults.
//
// Clients reach a broker through its agent's tunnel, and in no other way, so the daemon may run anywhere.
package containers
