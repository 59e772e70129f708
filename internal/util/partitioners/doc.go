// Package partitioners has the ways in which Kafka's client libraries hash a key to a partition by default.
package partitioners
