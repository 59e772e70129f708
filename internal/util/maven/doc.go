// Package maven fetches Kafka's jars from Maven Central.
package maven
