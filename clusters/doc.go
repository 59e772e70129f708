// Package clusters starts, addresses, breaks and stops a Kafka cluster: real Apache Kafka in Docker,
// or franz-go's kfake in this process. The embedded cluster has one shared log, so it can test
// clients and says nothing about replication.
//
// The user's own cluster is only connected to. There the proxies do TLS and SASL for their clients,
// and put their own addresses into the brokers' answers.
//
// Every other broker advertises a wire proxy on loopback, where faults between clients and brokers happen.
// [Cluster.Direct] goes around the proxies, for the harness's own clients.
//
// Each way to break a cluster returns an [ActiveFault]. Injuries are independent: a node is up, awake or
// reachable again only when all that hurt it have been repaired. A repair returns a [Proof] of what
// was measured, which may be that the injury hit nothing.
//
// Brokers have the node ids 1 to 7, and controllers or ZooKeeper 101 to 103.
package clusters
