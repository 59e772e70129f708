// Package sink is where a group's effects go: a SQLite file that outlives any consumer's crash.
//
// It holds a balance or a status for each entity, and if the group asks, the ids that it has seen and the offsets.
// It is not synced to disk, and an outage is only a flag that makes it refuse writes.
package sink
