// Command ordeal breaks a Kafka cluster under load, and judges whether it kept its promises of
// order and delivery.
package main
