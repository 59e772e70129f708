// Package workloads runs the producers, consumers and sinks of a scenario with real Kafka clients,
// and records what they do in a history.
//
// A Config combines independent parts: a partitioner, a commit strategy, a way of processing, a
// sink. Some combinations are unsafe on purpose, and none is staged: a duplicate, a loss or a
// reordering in the history is one that the clients and brokers really produced.
//
// The recording is conservative. An operation is recorded before it acts and its outcome after
// it is known, and an error that a client returns once it has buffered a record is unknown, not a
// failure. The clients on trial dial the brokers plainly, so they meet every fault. The harness's
// own clients, which sample offsets, watch the drain and make the final read, use Env.Direct.
//
// A Load goes through Start, any number of Break and Grow calls, StopProducers, Finish and Close.
package workloads
