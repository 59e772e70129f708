// Command program is the agent, which runs beside each node. It holds the node's network namespace and shares
// its disk, so the rules that it sets outlive a restart of Kafka, touch no firewall of the host, and need no
// tool inside Kafka's image.
//
// It takes calls on its standard streams, so it opens no control port, and it exits when they close.
//
// Package agent embeds this source and compiles it on the user's machine. Of Ordeal it may therefore import
// only package protocol, and any other module must be listed in ../program.mod and ../program.sum.
package main
