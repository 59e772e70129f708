package conformance

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/ordeal-harness/ordeal/drivers/protocol"
	"github.com/ordeal-harness/ordeal/internal/util/wait"
)

var errUnassigned = errors.New("without saying assigned for that partition")

// partitionWords start the lines that a consumer may say at any time.
var partitionWords = []string{protocol.Assigned, protocol.Revoked, protocol.Reset}

// consumerState is what a session knows of a consumer.
type consumerState struct {
	// end is the next offset of every partition. They all grow together.
	end    int64
	joined bool
	// polled says that a record has come, and firstOffset is the offset of the first.
	polled      bool
	firstOffset int64
	largestPoll int
	positions   [partitions]position
	// spent says that a transaction has ended with an error, after which a driver need not go on.
	spent bool
}

type position struct {
	owned bool
	// mayJump says that an assigned or reset line has come since the last record.
	mayJump bool
	next    int64
}

// recordAt returns the record that belongs at a place. Some have no key.
func recordAt(partition int32, offset int64) *kgo.Record {
	r := &kgo.Record{Partition: partition, Value: fmt.Appendf(nil, "%d %d\n\x00\xff", partition, offset)}
	if offset%2 == 0 {
		r.Key = fmt.Appendf(nil, "key %d", offset)
	}
	return r
}

// appendRecords adds five records to each partition.
func (s *session) appendRecords(ctx context.Context) error {
	var records []*kgo.Record
	for range 5 {
		for partition := range int32(partitions) {
			records = append(records, recordAt(partition, s.end))
		}
		s.end++
	}
	s.broker.writing.Store(true)
	defer s.broker.writing.Store(false)
	if err := s.broker.writer.ProduceSync(ctx, records...).FirstErr(); err != nil {
		return fmt.Errorf("could not be given records: %w", err)
	}
	return nil
}

// call gives a command, follows all lines up to its answer, and returns that.
func (s *session) call(command string) (protocol.Line, error) {
	s.startStep()
	s.process.Send(command)
	answers := []string{protocol.OK, protocol.Error}
	if strings.HasPrefix(command, "end commit") {
		answers = append(answers, protocol.Aborted)
	}
	words := slices.Concat(answers, partitionWords, []string{protocol.Record})
	for records := 0; ; {
		line, err := s.receive("the answer to "+command, words...)
		switch {
		case err != nil, slices.Contains(answers, line.Word):
			return line, err
		case line.Word == protocol.Record:
			records++
			s.largestPoll = max(s.largestPoll, records)
			err = s.followRecord(line)
		default:
			err = s.followPartitions(line)
		}
		if err != nil {
			s.broken = true // the rest of this answer would be taken for the next
			return line, err
		}
	}
}

func (s *session) followPartitions(line protocol.Line) error {
	s.joined = s.joined || line.Word == protocol.Assigned
	for _, partition := range line.Partitions {
		if partition >= partitions {
			return fmt.Errorf("said %s of partition %d, which the topic does not have", line.Word, partition)
		}
		at := &s.positions[partition]
		at.mayJump = true
		if line.Word != protocol.Reset {
			at.owned = line.Word == protocol.Assigned
		}
	}
	return nil
}

func (s *session) followRecord(line protocol.Line) error {
	place := fmt.Sprintf("offset %d of partition %d", line.Offset, line.Partition)
	stored := recordAt(line.Partition, line.Offset)
	exists := line.Partition < partitions && line.Offset < s.end
	if !exists || !bytes.Equal(line.Key, stored.Key) || !bytes.Equal(line.Value, stored.Value) {
		return fmt.Errorf("reported a record that is not at %s", place)
	}
	at := &s.positions[line.Partition]
	switch {
	case !at.owned:
		return fmt.Errorf("reported %s %w", place, errUnassigned)
	case !at.mayJump && line.Offset != at.next:
		return fmt.Errorf("reported %s where %d was next, without saying assigned or reset", place, at.next)
	}
	at.next = line.Offset + 1
	at.mayJump = false
	if !s.polled {
		s.polled = true
		s.firstOffset = line.Offset
	}
	return nil
}

// pollUntil polls at least once, and until done holds. missing says what the driver then has not done.
func (s *session) pollUntil(ctx context.Context, missing string, done func() bool) error {
	var failure error
	lastError := ""
	reached := wait.Until(ctx, s.timeout, func() bool {
		var answer protocol.Line
		answer, failure = s.call("poll")
		if answer.Word == protocol.Error {
			lastError = fmt.Sprintf("; a poll ended with the error %q", answer.Text)
		}
		return failure != nil || done()
	})
	if !reached {
		s.broken = true
		return fmt.Errorf("%s within %s%s", missing, s.timeout, lastError)
	}
	return failure
}

// pollNewRecords appends records, and polls until the driver has reported them.
func (s *session) pollNewRecords(ctx context.Context) error {
	if err := s.appendRecords(ctx); err != nil {
		return err
	}
	return s.pollToEnd(ctx, "did not report every record")
}

func (s *session) pollToEnd(ctx context.Context, missing string) error {
	return s.pollUntil(ctx, missing, func() bool {
		for _, at := range s.positions {
			if at.next != s.end {
				return false
			}
		}
		return true
	})
}

// commitWait is long enough for an auto-commit timer to fire.
func (s *session) commitWait() time.Duration {
	interval, _ := s.number(commitInterval)
	return time.Duration(interval)*time.Millisecond + 300*time.Millisecond
}

// allAt returns one offset for every partition.
func allAt(offset int64) (offsets [partitions]int64) {
	for p := range offsets {
		offsets[p] = offset
	}
	return offsets
}
