// Package ordeal checks whether a Kafka set-up keeps the delivery and order guarantees that it claims,
// when things break.
//
// [Run] takes a scenario, starts a cluster, runs keyed producers and consumers against it under the
// scenario's faults, checks what the clients saw, and writes a report. It is what `ordeal run` calls.
// In a test, use [github.com/ordeal-harness/ordeal/ordealtest], which fails the test for you.
//
// Importing the package starts nothing, and a run removes all that it started.
package ordeal
