// Command program is the agent, which runs beside each node. It holds the node's network namespace and shares
// its disk, so the rules that it sets outlive a restart of Kafka, touch no firewall of the host, and need no
// tool inside Kafka's image.
//
// Its standard streams carry a tunnel, with Ordeal's calls and connections, so no port is published. It exits when
// they close. Beside an application's image it only carries connections. In a pod it also starts and signals the
// programs, since the kubelet would restart a killed one on a schedule of its own.
//
// Package agent embeds this source and compiles it on the user's machine. Of Ordeal it may therefore import
// only protocol and tunnel, and any other module must be listed in ../program.mod and ../program.sum.
package main
