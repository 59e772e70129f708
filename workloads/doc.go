// Package workloads runs the producers and consumers of a scenario with real Kafka clients, or the user's own program
// in place of the consumers, and records what they do in a history.
//
// A Config combines independent parts: a partitioner, a commit strategy, a way of processing, a sink. Some
// combinations are unsafe on purpose, and nothing is staged: a duplicate, a loss or a reordering in the history is one
// that the clients and brokers really produced.
//
// The recording is conservative. An operation is recorded before it acts and its outcome after it is known, and an
// error that a client returns once it has buffered a record is unknown, not a failure. The clients under test dial the
// addresses that brokers advertise, so they meet every fault. The harness's own clients, which sample offsets, watch
// the drain and make the final read, use Env.Direct.
//
// A Load goes through Start, any number of faults (faults.go and Grow), StopProducers, Finish and Close. It knows no
// fault by name: it has a method for each action, and Config has one for each precondition.
//
// The parts are under internal: spec (the scenario's keys), produce, consume, application (the user's processes),
// effects (what those have done), and observe (the harness's view of the logs).
package workloads
