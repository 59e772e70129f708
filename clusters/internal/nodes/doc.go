// Package nodes runs Apache Kafka's brokers and controllers, and counts the faults that want each one down or frozen.
// Where they run is up to a [Runtime], which gives each node an agent and a way to run the programs of an image.
//
// Clients reach a broker through its agent's tunnel, and in no other way, so a node may be anywhere.
package nodes
