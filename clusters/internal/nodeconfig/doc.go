// Package nodeconfig writes the files that a broker, a KRaft controller or a ZooKeeper server starts from. It
// knows how nodes are wired to each other, and nothing of where they run: a back end gives it their addresses.
//
// Every listener is plain text, the controllers are a static quorum, and there is at most one ZooKeeper server.
package nodeconfig
