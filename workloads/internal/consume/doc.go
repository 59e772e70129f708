// Package consume runs a workload's consumer groups, and the application behind each.
//
// A member polls, queues what it got by partition, processes what is ready, and commits. Rebalances
// wait while it holds a poll, so its events are recorded in the order in which they took effect.
package consume
