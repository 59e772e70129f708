// Package clusters starts, addresses, breaks and stops a Kafka cluster.
//
// # Back ends
//
// A back end is a place where brokers run: real Apache Kafka in Docker or on Kubernetes, franz-go's kfake in this
// process, or the user's own cluster. Each is a backend_NAME.go that implements the backend interface, plus one line in
// the list in backend.go. What else it can do follows from the optional interfaces of capability.go that it
// implements. Other code never asks which back end it has: it asks [Host.Has], [Host.Shared] or [Host.InProcess].
//
// The embedded cluster has one shared log, so it can test clients and says nothing about replication.
//
// # Addresses
//
// Clients reach every broker through a wire proxy on loopback, where faults between clients and brokers happen.
// A broker that Ordeal starts advertises its proxy. For the user's own cluster, the proxies do TLS and SASL for
// their clients, and put their own addresses into the brokers' answers. [Cluster.Direct] goes around the
// proxies, for the harness's own clients.
//
// Brokers that Ordeal starts have the node ids 1 to 7, and controllers or ZooKeeper 101 to 103.
//
// Runs that use one cluster at once each get a view of it from [Cluster.Share], with proxies of its own.
//
// # Faults
//
// Each way to break a cluster returns an [ActiveFault]. Faults are independent: a node is up, unpaused or
// reachable again only when all faults on it have been repaired. A repair returns a [Proof] of what was
// measured, which may be that the fault hit nothing.
package clusters
