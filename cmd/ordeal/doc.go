// Command ordeal breaks a Kafka cluster under load, and checks that it kept its guarantees of order
// and delivery. Each file holds one command: it turns flags into a call, and the answer into text and
// an exit code.
package main
