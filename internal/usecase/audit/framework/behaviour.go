package framework

import "github.com/ordeal-harness/ordeal/internal/util/properties"

// Behaviour is what a framework does around one client. Its zero value is that of a client with no framework.
type Behaviour struct {
	// Name is the framework's, as a sentence has it.
	Name string
	// Commit says when a consumer's offsets are committed while the client's auto-commit is off.
	Commit Choice
	// Failure says what becomes of a record whose processing keeps failing.
	Failure Choice
	// Processing says whether a partition's records are processed side by side.
	Processing Choice
	// Send says whether the service learns of a failed send without code of its own.
	Send Choice
}

// Choice is one thing that a framework does. Its Value is empty if that is left to the service.
type Choice struct {
	Value string
	// Text says it in a sentence.
	Text string
	// From is the line that chose it. Its Line is 0 for the framework's default.
	From properties.Property
	// Fix holds the lines that make the choice safe for at-least-once delivery in key order, as Client.Set returns
	// them. It is empty if the choice is safe, or if only code can change it.
	Fix []properties.Property
}

// The values of Behaviour.Commit, which are a scenario's.
const (
	AfterProcessing  = "after-processing"
	BeforeProcessing = "before-processing"
	// Transactional commits the offsets in the transaction of the producer, which then has a transactional.id.
	Transactional = "transactional"
)

// The values of Behaviour.Failure.
const (
	// Skip commits past the record, which is then lost to the service.
	Skip = "skip"
	// DeadLetter sends it to another topic, and goes on.
	DeadLetter = "dead-letter"
	// Stop leaves its offset uncommitted, and processes nothing after it.
	Stop = "stop"
)

// The values of Behaviour.Processing, which are a scenario's.
const (
	// Pool is for records that may finish in any order.
	Pool = "pool"
	// KeyedPool is for records that finish in order, but after the next poll.
	KeyedPool = "keyed-pool"
)

// The values of Behaviour.Send.
const (
	// Awaited says that a failed send fails the work that made it.
	Awaited = "awaited"
	// NotAwaited says that a send returns before it is acknowledged.
	NotAwaited = "not-awaited"
)
