// Package springprobe asks Spring Boot itself what its Kafka clients get from some keys.
//
// The probe is a small Java program, which is built with Maven and javac when it is first needed. It starts Boot's
// auto-configuration and a listener's container, with no real client. The tables of package framework are tested
// against it.
package springprobe
