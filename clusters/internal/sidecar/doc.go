// Package sidecar runs the agent in a container of its own, whose network namespace another container then joins.
// Ordeal reaches it through the daemon's attach call alone: it publishes no port, and mounts no file of this machine.
package sidecar
