package conformance

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/ordeal-harness/ordeal/drivers"
	"github.com/ordeal-harness/ordeal/drivers/protocol"
)

// checkOutput sends in a transaction, if the session has them, which then commits all that was polled.
func checkOutput(ctx context.Context, s *session) error {
	if s.Output == nil {
		return errNotApplicable
	}
	if s.transactional() {
		if err := s.callForOK("begin"); err != nil {
			return err
		}
	}
	sends := s.sendSample()
	err := s.flush()
	if err == nil && s.transactional() {
		err = s.callForOK(s.endCommit())
	}
	if err == nil {
		err = s.checkWritten(ctx, sends...)
	}
	if err != nil {
		s.broken = true // the logs and the offsets are not what the later rules expect
		return err
	}
	return cmp.Or(observed(acks)(ctx, s), observed(drivers.Idempotence)(ctx, s), checkPartitioner(ctx, s))
}

// checkTransactionalCommit judges the transaction of checkOutput. Offsets without the member's name would let a
// partition's former owner commit, and the duplicates would be the driver's doing.
func checkTransactionalCommit(ctx context.Context, s *session) error {
	switch stored := s.broker.committed(); {
	case !s.transactional():
		return errNotApplicable
	case stored != allAt(s.end):
		return fmt.Errorf("answered ok to a commit of the offsets %v, and the broker has %v", allAt(s.end), stored)
	case !slices.Equal(s.broker.seen(namesMember), []string{"true"}):
		return errors.New("did not send its offsets in the transaction with the group's member id and generation")
	}
	return observed(drivers.Transactions)(ctx, s)
}

func checkTransactionalAbort(ctx context.Context, s *session) error {
	if !s.transactional() {
		return errNotApplicable
	}
	stored, err := s.processInTransaction(ctx)
	if err != nil {
		return err
	}
	if err := s.callForOK("end abort"); err != nil {
		return err
	}
	return s.checkAborted(ctx, stored)
}

// checkFencedCommit allows `error`, after which a run would replace the driver.
func checkFencedCommit(ctx context.Context, s *session) error {
	if !s.transactional() {
		return errNotApplicable
	}
	stored, err := s.processInTransaction(ctx)
	if err != nil {
		return err
	}
	fault := s.broker.refuse(kmsg.TxnOffsetCommit, kerr.IllegalGeneration, -1)
	answer, err := s.call(s.endCommit())
	fault.Remove()
	if err == nil && answer.Word == protocol.Aborted {
		return s.checkAborted(ctx, stored)
	}
	s.spent = true
	if answer.Word == protocol.OK || s.broker.committed() != stored {
		return errors.New("reported or made a commit, although the broker refused the transaction's offsets")
	}
	return err
}

func checkUnknownCommit(ctx context.Context, s *session) error {
	if !s.transactional() || s.spent {
		return errNotApplicable
	}
	if _, err := s.processInTransaction(ctx); err != nil {
		return err
	}
	defer s.broker.refuse(kmsg.EndTxn, kerr.InvalidTxnState, -1).Remove()
	answer, err := s.call(s.endCommit())
	s.spent = true
	if err == nil && answer.Word != protocol.Error {
		return fmt.Errorf("answered %s, although the broker confirmed neither a commit nor an abort", answer.Word)
	}
	return err
}

// processInTransaction polls new records, begins a transaction and sends in it. It returns the stored offsets.
func (s *session) processInTransaction(ctx context.Context) (stored [partitions]int64, err error) {
	stored = s.broker.committed()
	if err := s.pollNewRecords(ctx); err != nil {
		return stored, err
	}
	if err := s.callForOK("begin"); err != nil {
		return stored, err
	}
	s.send(nil, valueSize)
	return stored, s.flush()
}

// checkAborted polls the records of an aborted transaction again, and commits them in the next.
func (s *session) checkAborted(ctx context.Context, stored [partitions]int64) error {
	if !slices.Contains(s.broker.seen(transactionEnd), "abort") || s.broker.committed() != stored {
		s.broken = true
		return errors.New("said that a transaction was aborted, and the broker did not abort it")
	}
	for p := range s.positions {
		s.positions[p].next = stored[p]
	}
	if err := s.pollToEnd(ctx, "did not report the records of an aborted transaction again"); err != nil {
		return err
	}
	if err := s.callForOK("begin"); err != nil {
		return err
	}
	s.send(nil, valueSize)
	if err := s.flush(); err != nil {
		return err
	}
	return s.callForOK(s.endCommit())
}

// endCommit is the command that commits a transaction with the end of each partition.
func (s *session) endCommit() string { return fmt.Sprintf("end commit 0 %[1]d 1 %[1]d 2 %[1]d", s.end) }

// callForOK gives a consumer a command that a healthy broker lets succeed.
func (s *session) callForOK(command string) error {
	answer, err := s.call(command)
	if err == nil && answer.Word != protocol.OK {
		s.broken = true
		return fmt.Errorf("answered %s with %s on a healthy broker: %s", command, answer.Word, answer.Text)
	}
	return err
}
