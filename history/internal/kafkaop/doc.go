// Package kafkaop reads the operations of Jepsen's and Maelstrom's Kafka workload.
//
// Nearly all of a history is sends and polls that are spelt in one plain way. Those are read straight
// from the text, several times as fast as package edn builds values. Every other operation, and every
// error, goes through that package. Both ways give the same [Op].
package kafkaop
