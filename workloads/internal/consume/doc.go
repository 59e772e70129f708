// Package consume runs a workload's consumer groups, and the processing behind each.
//
// A Group has a slot for each member, and keeps a member in it through crashes. A member polls, queues the records
// by partition, processes those that are ready, and commits. Rebalances wait while it handles a poll, so its events
// are recorded in the order in which they took effect.
//
// The loop reaches Kafka only through the interfaces in client.go. The built-in client implements all of them. A
// library behind a driver implements fewer, since it cannot be paused, and auto-commits by itself.
package consume
