//go:build !no_group_metadata

package main

import (
	"errors"

	"github.com/IBM/sarama"

	"driver/protocol"
)

// transactor runs each transaction within one session, which cannot end before the next poll. A claim
// cannot seek, so the records of an aborted transaction are handed out again from memory.
type transactor struct {
	*consumer
	output     *producer
	instanceID *string
	// uncommitted holds the records that were handed out since a transaction last ended, and again
	// those that wait to be handed out once more. Both belong to the session heldIn.
	uncommitted, again []*sarama.ConsumerMessage
	heldIn             sarama.ConsumerGroupSession
}

func newTransactor(s protocol.Settings, topic string, output protocol.Output) (_ protocol.Transactor, err error) {
	t := &transactor{}
	if id := s["group.instance.id"]; id != "" {
		t.instanceID = &id
	}
	if t.output, err = openProducer(output.Settings, output.Topic); err != nil {
		return nil, err
	}
	t.consumer, err = join(s, topic)
	return t, err
}

func (t *transactor) Poll() error {
	if len(t.again) == 0 {
		err := t.consumer.Poll()
		if t.session != t.heldIn {
			t.heldIn = t.session
			t.uncommitted = nil
		}
		t.uncommitted = append(t.uncommitted, t.polled...)
		return err
	}
	if t.session.Context().Err() != nil {
		// Its later records must not overtake these. The next session starts at the committed offsets.
		t.again = nil
		t.awaitCleanup()
		return nil
	}
	count := min(len(t.again), t.maxRecords)
	for _, m := range t.again[:count] {
		protocol.Record(m.Partition, m.Offset, m.Key, m.Value)
	}
	t.uncommitted = append(t.uncommitted, t.again[:count]...)
	t.again = t.again[count:]
	return nil
}

// awaitCleanup runs the steps of a session that has ended, and drops its records.
func (t *transactor) awaitCleanup() {
	t.dropping = true
	for t.session != nil {
		(<-t.steps)()
	}
	t.dropping = false
}

func (t *transactor) Send(id string, key, value []byte) { t.output.Send(id, key, value) }

func (t *transactor) Begin() error { return t.output.BeginTxn() }

func (t *transactor) CommitTransaction(next map[int32]int64) error {
	if t.session == nil {
		return t.abortFor(errors.New("the group is rebalancing"))
	}
	offsets := map[string][]*sarama.PartitionOffsetMetadata{}
	for partition, offset := range next {
		at := &sarama.PartitionOffsetMetadata{Partition: partition, Offset: offset, LeaderEpoch: -1}
		offsets[t.topic] = append(offsets[t.topic], at)
	}
	group := sarama.NewConsumerGroupMetadataFromSession(t.session, t.id, t.instanceID)
	if err := t.output.AddOffsetsToTxnWithGroupMetadata(offsets, group); err != nil {
		return t.abortFor(err)
	}
	// CommitTxn sends the offsets and then EndTxn. Only these errors show that it did not get that far.
	err := t.output.CommitTxn()
	if errors.Is(err, sarama.ErrIllegalGeneration) || errors.Is(err, sarama.ErrUnknownMemberId) {
		return t.abortFor(err)
	}
	t.uncommitted = nil
	return err
}

func (t *transactor) abortFor(cause error) error {
	if err := t.AbortTransaction(); err != nil {
		return errors.Join(cause, err)
	}
	return protocol.Aborted(cause.Error())
}

func (t *transactor) AbortTransaction() error {
	t.again = append(t.uncommitted, t.again...)
	t.uncommitted = nil
	return t.output.AbortTxn()
}
