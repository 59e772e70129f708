// Command bench compares a producer that records its history with bare franz-go and, on real
// Kafka, with Kafka's own VerifiableProducer. All send with acks=all to one fresh topic each.
package main
