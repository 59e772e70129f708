// Package properties reads the files in which Kafka clients are configured: Java's .properties, and
// Spring Boot's YAML. No error of this package quotes a value, since any may be a secret.
package properties
