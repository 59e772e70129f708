// Package jvm holds the flags of the JVMs that run Kafka's nodes. They trade peak speed for a quick start and a
// small heap, which suits many JVMs on one machine.
//
// A class-data archive halves a start. To make one, run a cluster with [TrainingFlags], join its nodes' lists
// with [MergeClassLists], and run java once with [ArchiveArguments]. The archive fits only that JVM, those jars
// and these flags.
package jvm
