package conformance

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/ordeal-harness/ordeal/drivers"
	"github.com/ordeal-harness/ordeal/drivers/protocol"
	"github.com/ordeal-harness/ordeal/internal/util/wait"
)

var assigned = rule{name: "assigned", check: checkAssigned, essential: true,
	requirement: "It joins its group, and says assigned before a partition's first record."}

func consumerRules() []rule {
	return []rule{
		{name: "poll", check: checkPoll, essential: true,
			requirement: "It answers a poll."},
		assigned,
		{name: "records", check: checkRecords, essential: true,
			requirement: "It reports each record as stored, in order, with no gap."},
		{name: "auto-commit", check: checkAutoCommit,
			requirement: "It honours enable.auto.commit, in the way that its manifest says."},
		{name: "offset-reset", check: checkOffsetReset,
			requirement: "It honours auto.offset.reset."},
		{name: "isolation-level", check: observed(isolation),
			requirement: "It honours isolation.level."},
		{name: "assignor", check: observed(assignor),
			requirement: "It honours partition.assignment.strategy and group.protocol."},
		{name: "session-timeout", check: observed(sessionTimeout),
			requirement: "It honours session.timeout.ms."},
		{name: "static-membership", check: observed(drivers.StaticMembership),
			requirement: "It honours group.instance.id."},
		{name: "max-poll-records", check: checkMaxPollRecords,
			requirement: "It honours max.poll.records."},
		{name: "seek", check: checkSeek,
			requirement: "After a seek, the partition's next record is the one at that offset."},
		{name: "output", check: checkOutput,
			requirement: "A consumer's sends are written as given, with its output's settings."},
		{name: "transactional-commit", check: checkTransactionalCommit,
			requirement: "A transaction stores exactly its offsets, in the member's name."},
		{name: "transactional-abort", check: checkTransactionalAbort,
			requirement: "After an abort, it reports that transaction's records again."},
		{name: "fenced-commit", check: checkFencedCommit,
			requirement: "A transaction whose offsets are refused does not commit."},
		{name: "unknown-commit", check: checkUnknownCommit,
			requirement: "A transaction that cannot be ended ends with error."},
		{name: "commit", check: checkCommit,
			requirement: "A commit that ends with ok has stored exactly its offsets."},
		{name: "failed-commit", check: checkFailedCommit,
			requirement: "A commit that the broker rejects ends with error."},
		{name: "rebalance", check: checkRebalance, once: true,
			requirement: "After a rebalance, it says assigned before its position moves."},
		{name: "out-of-range", check: checkOutOfRange, once: true,
			requirement: "After OFFSET_OUT_OF_RANGE, it says reset or assigned before its position moves."},
		{name: "close", check: checkClose, once: true,
			requirement: "It leaves its group on close."},
	}
}

func checkPoll(ctx context.Context, s *session) error {
	if err := s.appendRecords(ctx); err != nil {
		return err
	}
	s.open()
	_, err := s.call("poll")
	return err
}

func checkAssigned(ctx context.Context, s *session) error {
	return s.pollUntil(ctx, "did not say assigned", func() bool { return s.joined })
}

// checkRecords adds records only once the consumer has its positions, which may be the latest offsets.
func checkRecords(ctx context.Context, s *session) error {
	fetchesAll := func() bool { return len(s.broker.seen(fetchedPartition)) == partitions }
	if err := s.pollUntil(ctx, "did not fetch from every partition", fetchesAll); err != nil {
		return err
	}
	return s.pollNewRecords(ctx)
}

// checkAutoCommit follows checkRecords, so the last poll returned records that count as unprocessed.
func checkAutoCommit(ctx context.Context, s *session) error {
	committedAll := func() bool { return s.broker.committed() == allAt(s.end) }
	if s.expected[autoCommit] == "true" {
		claimed := s.Client.Manifest().Consumer.AutoCommit
		if claimed == drivers.CommitsProcessed && wait.Until(ctx, s.commitWait(), committedAll) {
			return errors.New("has a manifest with auto-commit: processed, and committed the records of its last poll")
		}
		return s.pollUntil(ctx, "was given enable.auto.commit=true, and did not commit", committedAll)
	}
	until := time.Now().Add(s.commitWait())
	if err := s.pollUntil(ctx, "did not keep polling", func() bool { return time.Now().After(until) }); err != nil {
		return err
	}
	if s.broker.committed() != allAt(0) {
		return s.mismatch(autoCommit, "committed without being told to")
	}
	return nil
}

func checkOffsetReset(_ context.Context, s *session) error {
	if s.expected[offsetReset] == "" {
		return errNotApplicable
	}
	if (s.expected[offsetReset] == "earliest") != (s.firstOffset == 0) {
		return s.mismatch(offsetReset, fmt.Sprintf("started at offset %d", s.firstOffset))
	}
	return nil
}

func checkMaxPollRecords(_ context.Context, s *session) error {
	limit, known := s.number(maxPollRecords)
	if !known {
		return errNotApplicable
	}
	if s.largestPoll > limit {
		return s.mismatch(maxPollRecords, fmt.Sprintf("reported %d records in one poll", s.largestPoll))
	}
	return nil
}

func checkSeek(ctx context.Context, s *session) error {
	if !s.Client.Manifest().Consumer.Has(drivers.Seek) || s.transactional() {
		return errNotApplicable
	}
	to := s.end - 3
	if err := s.callForOK(fmt.Sprintf("seek 1 %d", to)); err != nil {
		return err
	}
	s.positions[1].next = to
	return s.pollToEnd(ctx, "answered a seek with ok, and did not report those records again")
}

// checkCommit commits offsets behind the position, which a library's "commit what was polled" would miss.
func checkCommit(_ context.Context, s *session) error {
	if s.expected[autoCommit] == "true" || s.transactional() {
		return errNotApplicable
	}
	offsets := [partitions]int64{s.end - 2, s.end - 3, s.end - 4}
	answer, err := s.call(fmt.Sprintf("commit 0 %d 1 %d 2 %d", offsets[0], offsets[1], offsets[2]))
	stored := s.broker.committed()
	switch {
	case err != nil:
		return err
	case answer.Word == protocol.Error:
		return fmt.Errorf("failed a commit on a healthy broker: %s", answer.Text)
	case stored != offsets:
		return fmt.Errorf("answered ok to a commit of the offsets %v, and the broker has %v", offsets, stored)
	}
	return nil
}

func checkFailedCommit(_ context.Context, s *session) error {
	if s.expected[autoCommit] == "true" || s.transactional() {
		return errNotApplicable
	}
	defer s.broker.refuse(kmsg.OffsetCommit, kerr.OffsetMetadataTooLarge, -1).Remove()
	answer, err := s.call(fmt.Sprintf("commit 0 %d", s.end-1))
	if answer.Word == protocol.OK {
		return errors.New("answered ok to a commit that the broker rejected")
	}
	return err
}

// checkRebalance follows checkCommit, so a member that restarts from the stored offsets goes back.
func checkRebalance(ctx context.Context, s *session) error {
	before := s.broker.joinRequests()
	if before == 0 { // KIP-848 has no rebalance that a single member would notice
		return errNotApplicable
	}
	heartbeat := kfake.Fault{Keys: []kmsg.Key{kmsg.Heartbeat}, Err: kerr.RebalanceInProgress, TopLevel: true}
	defer s.broker.fake.Fault(heartbeat).Remove()
	if err := s.pollUntil(ctx, "did not rejoin", func() bool { return s.broker.joinRequests() > before }); err != nil {
		return err
	}
	return s.pollNewRecords(ctx)
}

func checkOutOfRange(ctx context.Context, s *session) error {
	fault := s.broker.refuse(kmsg.Fetch, kerr.OffsetOutOfRange, 1)
	defer fault.Remove()
	if err := s.appendRecords(ctx); err != nil {
		return err
	}
	if err := s.pollUntil(ctx, "did not fetch", func() bool { return fault.Hits() > 0 }); err != nil {
		return err
	}
	return s.pollNewRecords(ctx)
}

func checkClose(ctx context.Context, s *session) error {
	answer, err := s.call("close")
	if err != nil {
		return err
	}
	if answer.Word == protocol.Error {
		return fmt.Errorf("answered close with the error %q", answer.Text)
	}
	// The wait is far shorter than the session, whose end would empty the group too.
	if !wait.Until(ctx, 2*time.Second, func() bool { return s.broker.members() == 0 }) {
		return errors.New("answered close with ok, and is still in its group")
	}
	return nil
}
