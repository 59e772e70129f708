// Package record lays out the value of a Kafka record, so that any reader can tell which send it
// came from, even if its Kafka key is empty.
package record
