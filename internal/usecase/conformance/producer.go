package conformance

import (
	"bytes"
	"fmt"
	"maps"
	"slices"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/ordeal-harness/ordeal/drivers"
	"github.com/ordeal-harness/ordeal/drivers/protocol"
)

// producerState is what a session knows of a producer.
type producerState struct {
	lastID uint64
	// pending holds the sends that have not ended.
	pending map[uint64]*send
	// written is the topic after the rule "send".
	written []*kgo.Record
}

type send struct {
	id         uint64
	key, value []byte
	// end is the driver's acked or failed line.
	end protocol.Line
}

// send sends a record whose value is unique, is not text, and compresses well.
func (s *session) send(key []byte, size int) *send {
	s.lastID++
	value := bytes.Repeat([]byte{0xff}, size)
	copy(value, fmt.Sprintf("%d \n\x00", s.lastID))
	sent := &send{id: s.lastID, key: key, value: value}
	s.pending[sent.id] = sent
	s.startStep()
	s.process.Send(protocol.SendCommand(sent.id, key, value))
	return sent
}

// sendSample sends records with many keys, and one with none.
func (s *session) sendSample() (sends []*send) {
	const keys = 24 // enough that no two partitioners agree by chance
	for i := range keys {
		sends = append(sends, s.send(fmt.Appendf(nil, "key-%d", i*i), valueSize))
	}
	return append(sends, s.send(nil, valueSize))
}

// flush waits until every send has ended.
func (s *session) flush() error {
	s.startStep()
	words := []string{protocol.Acked, protocol.Failed}
	if s.Role == drivers.AsConsumer {
		words = append(words, partitionWords...)
	}
	for len(s.pending) > 0 {
		awaited := fmt.Sprintf("acked or failed for send %d", slices.Min(slices.Collect(maps.Keys(s.pending))))
		line, err := s.receive(awaited, words...)
		switch {
		case err != nil:
		case slices.Contains(partitionWords, line.Word):
			err = s.followPartitions(line)
		default:
			err = s.endSend(line)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// endSend takes an acked or a failed line.
func (s *session) endSend(line protocol.Line) error {
	sent, found := s.pending[line.ID]
	if !found {
		s.broken = true
		return fmt.Errorf("ended send %d, which was not under way", line.ID)
	}
	sent.end = line
	delete(s.pending, line.ID)
	return nil
}

// transact runs body and flushes. If the session has transactions, that is one, ended by commit or abort.
func (s *session) transact(end string, body func()) error {
	if err := s.callIfTransactional("begin"); err != nil {
		return err
	}
	body()
	if err := s.flush(); err != nil {
		return err
	}
	return s.callIfTransactional("end " + end)
}

func (s *session) transactional() bool { return s.expected[drivers.Transactions] != "" }

func (s *session) callIfTransactional(command string) error {
	if !s.transactional() {
		return nil
	}
	s.startStep()
	s.process.Send(command)
	line, err := s.receive("the answer to "+command, protocol.OK, protocol.Error)
	if line.Word == protocol.Error {
		return fmt.Errorf("answered %s with the error %q; a library without transactions lists %s under lacks",
			command, line.Text, drivers.Transactions)
	}
	return err
}

// target is the topic that sends go to.
func (s *session) target() string {
	if s.Output != nil {
		return outputTopic
	}
	return topic
}

// answered says whether the broker answers this producer's writes, whatever it was told.
func (s *session) answered() bool { return !slices.Contains(s.broker.seen(acks), "0") }
