package anomaly

// Kind is a kind of anomaly. Causes come before their usual effects.
type Kind uint8

// The kinds. Meaning explains each.
const (
	LostWrite Kind = iota
	Unseen
	DeletedKeyReturns
	DuplicateWrite
	Phantom
	OffsetConflict
	WriteReorder
	KeySplit
	PollSkip
	PollRewind
	KeyReorder
	TotalReorder
	LostDelivery
	Redelivery
	AcceptedRedelivery
	WrongEffect
	WrongState
	DualOwner
	AbortedRead
	UncommittedRead
	TornTransaction
	ReadCycle
	NotLinearizable
	Stall
	Unavailable
	TooSlow
	ClientDied
	FailedSend
	// Count is the number of kinds.
	Count
)

var kinds = [Count]struct{ name, meaning string }{
	LostWrite: {"lost-write", "A write was acknowledged, and is provably not in the log."},
	Unseen:    {"unseen", "A write was acknowledged and never read, but no read proves it gone."},
	DeletedKeyReturns: {"deleted-key-returns",
		"A key was deleted, its tombstone is gone, and a new reader gets an older value."},
	DuplicateWrite: {"duplicate-write", "One record stands at two offsets."},
	Phantom:        {"phantom", "A record was read that was never sent, was altered, or is in the wrong topic."},
	OffsetConflict: {"offset-conflict",
		"Two records were seen at one offset, or a record left its offset for another."},
	WriteReorder: {"write-reorder", "A partition holds one producer's records out of their order."},
	KeySplit:     {"key-split", "One key is in several partitions, so its order rests on luck."},
	PollSkip: {"poll-skip",
		"A consumer passed over a readable record, with no seek, abort or reassignment to explain it."},
	PollRewind:   {"poll-rewind", "A consumer went back, with no seek, abort or reassignment to explain it."},
	KeyReorder:   {"key-reorder", "A key's records were first processed out of their order."},
	TotalReorder: {"total-reorder", "Records were first processed out of their order, across all keys."},
	LostDelivery: {"lost-delivery", "A record is in the log, and a group that should have processed it never did."},
	Redelivery:   {"redelivery", "One group applied a record's effect more than once."},
	AcceptedRedelivery: {"accepted-redelivery",
		"A broker confirmed that a share group had accepted a record, and then delivered it again."},
	WrongEffect: {"wrong-effect",
		"An effect of the application fails its check, cannot be read, or is for an input that is owed none."},
	WrongState: {"wrong-state",
		"A sink's final state differs from applying each logged record once, in send order."},
	DualOwner:       {"dual-owner", "Two members of one generation of a group own the same partition."},
	AbortedRead:     {"aborted-read", "A failed or aborted write was read."},
	UncommittedRead: {"uncommitted-read", "A write was read before its transaction's commit was invoked."},
	TornTransaction: {"torn-transaction", "Only part of a transaction took effect."},
	ReadCycle:       {"read-cycle", "Transactions read each other's writes."},
	NotLinearizable: {"not-linearizable",
		"Appends, end offsets or committed offsets fit no single order in real time."},
	Stall: {"stall",
		"Work was pending and nothing new got done for 60 s, while a fresh client could write and read."},
	Unavailable: {"unavailable", "A partition with a waiting send acknowledged none for longer than the claim allows."},
	TooSlow:     {"too-slow", "More than 1 in 100 sends waited for longer than the claim allows."},
	ClientDied:  {"client-died", "A client died, or never worked again, although no fault was aimed at it."},
	FailedSend:  {"failed-send", "A producer gave a record up, and reported an error."},
}

// String returns the kind's name in claims and results.
func (k Kind) String() string { return kinds[k].name }

// Meaning explains the kind in one sentence.
func (k Kind) Meaning() string { return kinds[k].meaning }
