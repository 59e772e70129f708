// Package agent is the part of Ordeal that runs beside each node, in a small container that owns
// the node's network namespace and shares its disk. Rules set there outlive a restart of Kafka,
// touch no firewall of the host, and need no tool inside Kafka's image.
//
// The agent is this same program, started with EnvVar set. It takes calls on its standard streams,
// so it opens no control port, and it ends when the run that attached to it does.
package agent
