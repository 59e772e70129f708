package conformance

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"hash/fnv"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/ordeal-harness/ordeal/drivers"
	"github.com/ordeal-harness/ordeal/drivers/protocol"
	"github.com/ordeal-harness/ordeal/internal/util/wait"
)

const (
	valueSize = 1000
	// largestValue is the most that a scenario's record-size can be.
	largestValue = 900_000
)

func producerRules() []rule {
	return []rule{
		{name: "send", check: checkSend, essential: true,
			requirement: "Each send is written as given, and acked once with its place in the log."},
		{name: "acks", check: observed(acks),
			requirement: "It honours acks."},
		{name: "idempotence", check: observed(drivers.Idempotence),
			requirement: "It honours enable.idempotence."},
		{name: "compression", check: observed(compression),
			requirement: "It honours compression.type."},
		{name: "partitioner", check: checkPartitioner,
			requirement: "It honours partitioner."},
		{name: "transactions", check: checkTransactions,
			requirement: "It commits and aborts under its transactional.id."},
		{name: "large-record", check: checkLargeRecord, once: true,
			requirement: "It sends a value of 900,000 bytes."},
		{name: "in-flight", check: checkInFlight,
			requirement: "It honours max.in.flight.requests.per.connection."},
		{name: "retries", check: checkRetries,
			requirement: "It retries a refused write, unless retries is 0."},
		{name: "failed-send", check: checkFailedSend,
			requirement: "A send that the broker rejects ends with failed."},
		{name: "failed-transaction", check: checkFailedTransaction, skipsPrecheck: true,
			requirement: "In a transaction that has failed, each send still ends exactly once."},
	}
}

func checkSend(ctx context.Context, s *session) error {
	s.open()
	var sends []*send
	if err := s.transact("commit", func() { sends = s.sendSample() }); err != nil {
		return err
	}
	return s.checkWritten(ctx, sends...)
}

// checkWritten compares sends that have ended with the log.
func (s *session) checkWritten(ctx context.Context, sends ...*send) (err error) {
	for _, sent := range sends {
		if sent.end.Word == protocol.Failed {
			return fmt.Errorf("failed send %d on a healthy broker: %s", sent.id, sent.end.Text)
		}
	}
	hasOffset := func(sent *send) bool { return sent.end.Offset >= 0 }
	if s.Properties[acks] == "0" || !slices.ContainsFunc(sends, hasOffset) {
		// With acks=0, a send ends before the broker has its record.
		wait.Until(ctx, s.timeout, func() bool { return s.broker.size(s.target()) >= int(s.lastID) })
	}
	ctx, cancel := context.WithTimeout(ctx, DefaultTimeout)
	defer cancel()
	if s.written, err = s.broker.read(ctx, s.target()); err != nil {
		return err
	}
	for _, sent := range sends {
		other := func(r *kgo.Record) bool { return !bytes.Equal(r.Value, sent.value) }
		copies := slices.DeleteFunc(slices.Clone(s.written), other)
		if len(copies) != 1 {
			return fmt.Errorf("acked send %d, and the log has its value %d times", sent.id, len(copies))
		}
		stored, acked := copies[0], sent.end
		switch {
		case !bytes.Equal(stored.Key, sent.key) || (stored.Key == nil) != (sent.key == nil):
			return fmt.Errorf("wrote send %d with the key %q, not the one given (- means null)", sent.id, stored.Key)
		case !s.answered() && acked.Offset != -1:
			return fmt.Errorf("acked send %d at offset %d; with acks=0 that must be -1", sent.id, acked.Offset)
		case s.answered() && (acked.Partition != stored.Partition || acked.Offset != stored.Offset):
			return fmt.Errorf("acked send %d at offset %d of partition %d, and it is at %d of %d",
				sent.id, acked.Offset, acked.Partition, stored.Offset, stored.Partition)
		}
	}
	return nil
}

// checkPartitioner tells the three hashes apart. Of round-robin and sticky it asks only that they are no hash.
func checkPartitioner(_ context.Context, s *session) error {
	fnv1a := func(key []byte) uint32 {
		hash := fnv.New32a()
		_, _ = hash.Write(key)
		return hash.Sum32()
	}
	hashes := map[string]kgo.PartitionerHasher{
		"murmur2": nil, // the default
		"crc32":   kgo.SaramaHasher(crc32.ChecksumIEEE),
		"fnv1a":   kgo.SaramaCompatHasher(fnv1a),
	}
	used := ""
	for name, hash := range hashes {
		place := kgo.StickyKeyPartitioner(hash).ForTopic(topic)
		elsewhere := func(r *kgo.Record) bool {
			return r.Key != nil && place.Partition(r, partitions) != int(r.Partition)
		}
		if !slices.ContainsFunc(s.written, elsewhere) {
			used = name
		}
	}
	expected := s.expected[partitioner]
	_, hashed := hashes[expected]
	switch {
	case expected == "":
		return errNotApplicable
	case used == expected, used == "" && !hashed:
		return nil
	}
	return s.mismatch(partitioner, "placed keys by "+cmp.Or(used, "no known hash"))
}

func checkTransactions(ctx context.Context, s *session) error {
	if !s.transactional() {
		return errNotApplicable
	}
	if err := observed(drivers.Transactions)(ctx, s); err != nil {
		return err
	}
	if !slices.Equal(s.broker.seen(transactionEnd), []string{"commit"}) {
		return errors.New("answered end commit with ok, and the broker saw no commit")
	}
	if err := s.transact("abort", func() { s.send(nil, valueSize) }); err != nil {
		return err
	}
	if !slices.Contains(s.broker.seen(transactionEnd), "abort") {
		return errors.New("answered end abort with ok, and the broker saw no abort")
	}
	return nil
}

func checkLargeRecord(ctx context.Context, s *session) error {
	var sent *send
	if err := s.transact("commit", func() { sent = s.send(nil, largestValue) }); err != nil {
		return err
	}
	return s.checkWritten(ctx, sent)
}

// checkInFlight holds all requests back, and sends records far enough apart to be batches of their own.
// With idempotence the number decides no verdict, and libraries choose their own.
func checkInFlight(ctx context.Context, s *session) error {
	const probes = 4
	limit, known := s.number(inFlight)
	if !known || limit >= probes || s.expected[drivers.Idempotence] == "true" || !s.answered() {
		return errNotApplicable
	}
	listener := s.broker.listener
	before := listener.produces.Load()
	listener.gate.Lock()
	for range probes {
		s.send([]byte("one key"), valueSize)
		wait.For(ctx, 60*time.Millisecond)
	}
	arrived := listener.produces.Load() - before
	listener.gate.Unlock()
	if err := s.flush(); err != nil {
		return err
	}
	if arrived > int64(limit) {
		return s.mismatch(inFlight, fmt.Sprintf("had %d requests in flight", arrived))
	}
	return nil
}

func checkRetries(_ context.Context, s *session) error {
	allowed, known := s.number(retries)
	if !known || s.transactional() || !s.answered() {
		return errNotApplicable
	}
	defer s.broker.refuse(kmsg.Produce, kerr.NotEnoughReplicas, 1).Remove()
	before := s.broker.size(s.target())
	sent := s.send(nil, valueSize)
	if err := s.flush(); err != nil {
		return err
	}
	switch {
	case allowed == 0 && s.broker.size(s.target()) > before:
		return s.mismatch(retries, "sent a refused record again")
	case allowed > 0 && sent.end.Word == protocol.Failed:
		return s.mismatch(retries, "failed a send that was refused once")
	}
	return nil
}

func checkFailedSend(_ context.Context, s *session) error {
	if s.transactional() || !s.answered() {
		return errNotApplicable
	}
	defer s.broker.refuse(kmsg.Produce, kerr.InvalidRecord, -1).Remove()
	sent := s.send(nil, valueSize)
	if err := s.flush(); err != nil {
		return err
	}
	if sent.end.Word == protocol.Acked {
		return errors.New("acked a send that the broker rejected")
	}
	return nil
}

// checkFailedTransaction goes on sending after a failure. A library may then both refuse a send and call back for it,
// at the latest when the transaction is aborted.
func checkFailedTransaction(_ context.Context, s *session) error {
	if !s.transactional() {
		return errNotApplicable
	}
	if err := s.callIfTransactional("begin"); err != nil {
		return err
	}
	defer s.broker.refuse(kmsg.Produce, kerr.InvalidRecord, -1).Remove()
	for range 3 {
		sent := s.send(nil, valueSize)
		if err := s.flush(); err != nil {
			return err
		}
		if sent.end.Word == protocol.Acked {
			return errors.New("acked a send that the broker rejected")
		}
	}
	s.startStep()
	s.process.Send("end abort")
	line, err := s.receive("the answer to end abort", protocol.OK, protocol.Error, protocol.Acked, protocol.Failed)
	if err == nil && line.ID != 0 {
		return s.endSend(line)
	}
	return err
}
