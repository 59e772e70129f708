// Package tap follows what the user's service says to Kafka, and records it in the history.
//
// Each instance of the service gets ports of its own at the wire proxies, so every request is known to be one
// process's. Ordeal's own clients use other ports. Of their traffic only a driver's assignments are read, by a
// [Driver].
//
// A [Tap] records the client library and its settings, each Produce request and offset commit with its outcome, and
// the steps of its membership in a group. It records no key, value or header, and at most 200,000 events in a run.
// It also stops a process at a chosen point around a commit, so that a fault can kill it there.
package tap
