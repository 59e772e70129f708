// Package properties reads the files in which Kafka clients are configured: Java's .properties, and Spring Boot's YAML.
//
// It returns every setting in order, duplicates included, each with its line and document. A file may have 1 MiB.
// No error quotes a value, since any value may be a secret.
package properties
