// Package fleet runs Kafka's nodes in Docker. Each node is two containers: a holder, which owns the
// network namespace and runs the agent, and Kafka's JVM, which joins it. They share a volume.
// Killing and starting the JVM's container therefore keeps the node's address, disk and link faults.
package fleet
