package causes

import (
	"fmt"
	"slices"

	"github.com/ordeal-harness/ordeal/checker/internal/anomaly"
	"github.com/ordeal-harness/ordeal/checker/internal/facts"
	"github.com/ordeal-harness/ordeal/history"
)

// Code names a kind of cause.
type Code string

// The codes. They are part of result.json.
const (
	CommitBeforeEffect    Code = "commit-before-effect"
	SendNotAwaited        Code = "send-not-awaited"
	CommitAfterFailedSend Code = "commit-after-failed-send"
	CommitAfterFailedCall Code = "commit-after-failed-call"
	DroppedAtShutdown     Code = "dropped-at-shutdown"
	ReorderedByWorkers    Code = "reordered-by-workers"
	KeyInTwoPartitions    Code = "key-in-two-partitions"
	RepeatedBeforeCommit  Code = "repeated-before-commit"
	CallRetried           Code = "call-retried"
	StateLost             Code = "state-lost"
	AnswerBeforeAck       Code = "answer-before-ack"
	AcksNotAll            Code = "acks-not-all"
	NoIdempotence         Code = "no-idempotence"
	ReadUncommitted       Code = "read-uncommitted"
)

// The codes of what Kafka or an operator has removed. The checker finds them in any history, with or without a service.
const (
	Retention           Code = "retention"
	ClockJump           Code = "clock-jump"
	LogTrimmed          Code = "log-trimmed"
	TopicRecreated      Code = "topic-recreated"
	OffsetsDeleted      Code = "offsets-deleted"
	TombstoneExpired    Code = "tombstone-expired"
	DeliveryLimit       Code = "delivery-limit"
	Rejected            Code = "rejected"
	AcceptedUnprocessed Code = "accepted-unprocessed"
)

// The codes of why a partition acknowledged nothing, or a group processed nothing of it.
const (
	NoLeader     Code = "no-leader"
	TooFewInSync Code = "too-few-in-sync"
	LeaderDown   Code = "leader-down"
	Rebalance    Code = "rebalance"
)

// Cause is why one example of an anomaly came about.
type Cause struct {
	Code Code `json:"code"`
	// Summary gives the evidence in one sentence.
	Summary string `json:"summary"`
	// Process is the one that made the mistake, if the history tells. It is in one Client's Processes.
	Process string `json:"process,omitempty"`
	// Effect is the kind of source in which the effect lands, such as "topic" or "sql".
	Effect string `json:"effect,omitempty"`
	// Commit is the one that the Summary names, if any.
	Commit *Commit `json:"commit,omitempty"`
}

// Commit is one partition's part of an offset commit.
type Commit struct {
	Topic     string `json:"topic"`
	Partition int32  `json:"partition"`
	Offset    int64  `json:"offset"`
	// Time is when it was sent, in seconds from the start of the history.
	Time float64 `json:"time"`
}

// Example is an instance of an anomaly.
type Example struct {
	Anomaly string
	// Group names the history's group that it is about, if any.
	Group string
	// Records are the IDs of its records. Of two that are out of order, the one that came late is first.
	Records []uint64
}

// recordsOf returns the indexes of an example's records, each once.
func (w *Wire) recordsOf(e Example) (records []int) {
	for record := range w.Sent {
		if slices.Contains(e.Records, w.ID(record)) {
			records = append(records, record)
		}
	}
	if len(records) == 2 && w.ID(records[0]) != e.Records[0] {
		slices.Reverse(records)
	}
	return records
}

// Explain returns an example's cause, or nil.
func (w *Wire) Explain(e Example) *Cause {
	if len(w.processes) == 0 || w.cutShort {
		return nil
	}
	records := w.recordsOf(e)
	if len(records) == 0 {
		return nil
	}
	if e.Group == "" {
		return w.explainWrite(e.Anomaly, records)
	}
	s := w.stage(e.Group)
	if s == nil {
		return nil
	}
	cause := s.explain(e.Anomaly, records)
	if cause != nil {
		cause.Effect = s.effect.Kind
	}
	return cause
}

func (s *stage) explain(kind string, records []int) *Cause {
	switch {
	case kind == anomaly.WrongState.String():
		return s.wrongState(records[0])
	case kind == anomaly.LostDelivery.String():
		return s.lost(records[0])
	case kind == anomaly.Redelivery.String():
		return s.repeated(records[0])
	case kind == anomaly.KeyReorder.String() && len(records) == 2:
		return s.reordered(records[0], records[1])
	case kind == anomaly.AbortedRead.String() || kind == anomaly.UncommittedRead.String():
		return s.readUncommitted(records[0])
	}
	return nil
}

// because returns a cause whose summary begins with the name of a process.
func (w *Wire) because(code Code, process history.Name, format string, args ...any) *Cause {
	name := w.Text(process)
	return &Cause{Code: code, Process: name, Summary: name + " " + fmt.Sprintf(format, args...)}
}

// committed returns a cause whose summary begins with a commit.
func (w *Wire) committed(code Code, commit *facts.Event, format string, args ...any) *Cause {
	cause := w.because(code, commit.Client, "committed offset %d of partition %d %s",
		commit.Offset, commit.Partition, fmt.Sprintf(format, args...))
	cause.Commit = &Commit{
		Topic: w.Text(commit.Topic), Partition: commit.Partition, Offset: commit.Offset, Time: commit.Began.Seconds(),
	}
	return cause
}
