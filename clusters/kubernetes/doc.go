// Package kubernetes runs Kafka's nodes, and the shards of a suite or a hunt, as pods of one namespace. It is the only
// way into client-go, and package clusters does not import it: a program that wants it passes [Target.Open] down.
//
// # Pods
//
// A cluster is one Indexed Job with a pod for each node, and a set of shards is another. Every pod starts in the same
// way. An init container of Kafka's image receives the agent, so no image of Ordeal's has to be published. The pod's
// own container then only waits. Ordeal runs the agent in it with exec, whose streams carry the tunnel, and the agent
// starts and signals the real program. So a node keeps its address, disk and link faults when its JVM is killed.
//
// # Leaving
//
// A pod ends when its tunnel does, and Kubernetes deletes a Job that has ended. A Job's deadline, which a live Ordeal
// keeps moving, ends the pods that never got a tunnel. Ordeal deletes only Jobs that this process made.
package kubernetes
