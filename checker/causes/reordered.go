package causes

import (
	"fmt"
	"slices"

	"github.com/ordeal-harness/ordeal/checker/internal/facts"
	"github.com/ordeal-harness/ordeal/history"
)

// reordered explains why late took effect after early, which it precedes in the input.
func (s *stage) reordered(late, early int) *Cause {
	from, once := s.source(late)
	next, nextOnce := s.source(early)
	inOrder := once && nextOnce && from.place == next.place && from.offset < next.offset
	if !inOrder || len(s.effects[late]) == 0 || len(s.effects[early]) == 0 {
		return nil
	}
	lateRow := s.effects[late][0]
	earlyRow := s.effects[early][0]
	if !s.Processes.InLog(lateRow) || !s.Processes.InLog(earlyRow) {
		return nil
	}
	lateAt := s.positionOf(&s.Processes, lateRow)
	earlyAt := s.positionOf(&s.Processes, earlyRow)
	if lateAt.place != earlyAt.place {
		return s.split(late, lateAt, earlyAt)
	}
	if cause := s.overtaken(lateAt, earlyAt); cause != nil {
		return cause
	}
	process, alone := s.sentByOne(late, lateAt, earlyAt)
	if s.effect.Calls {
		process, alone = s.calledByOne(late, from, earlyRow, lateRow)
	}
	if !alone {
		return nil
	}
	return s.because(ReorderedByWorkers, process, "was given offsets %d and %d of partition %d in order, and "+
		"finished the later one first: it works on records of one key side by side, as a pool of workers does.",
		from.offset, next.offset, from.partition)
}

func (s *stage) split(record int, one, other position) *Cause {
	cause := &Cause{Code: KeyInTwoPartitions, Summary: fmt.Sprintf(
		"The application put key %s in partitions %d and %d of its output, and Kafka keeps an order only within one.",
		s.Text(history.Name(s.Sends.Key.At(record))), one.partition, other.partition)}
	if send := s.carrier(one); send != nil {
		cause.Process = s.Text(send.Client)
	}
	return cause
}

// sentByOne says whether one process wrote both outputs, each at its first attempt or with idempotence.
func (s *stage) sentByOne(late int, lateAt, earlyAt position) (process history.Name, alone bool) {
	second := s.carrier(lateAt)
	first := s.carrier(earlyAt)
	if first == nil || second == nil || first.Client != second.Client {
		return 0, false
	}
	// The process itself may have sent again what its library had given up on.
	sends := between(s.outputs(second.Client), s.sentAt(late), second.Began)
	failed := s.givenUp(sends) != nil || slices.ContainsFunc(sends, func(e *facts.Event) bool {
		return e.Outcome != history.OK && !s.idempotent(e)
	})
	return second.Client, first == second || !failed && !s.interrupted(first.Began, second.Began)
}

// calledByOne says whether one process made both calls: no member was lost, and no rebalance fell between them.
func (s *stage) calledByOne(late int, at position, earlyRow, lateRow int) (process history.Name, alone bool) {
	first := duration(s.Processes.Time.At(earlyRow))
	second := duration(s.Processes.Time.At(lateRow))
	stored := s.cover(at, history.OK)
	lostMember := slices.ContainsFunc(s.steps, func(e *facts.Event) bool {
		return s.members[e.Client] && s.weight(e) > 1 && s.sentAt(late) <= e.Time && e.Time <= second
	})
	if stored == nil || lostMember || s.interrupted(first, second) {
		return 0, false
	}
	return stored.Client, true
}
