package tap

import (
	"context"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/ordeal-harness/ordeal/clusters/internal/wire"
	"github.com/ordeal-harness/ordeal/history"
)

// ackKeys names the acknowledgements by their number on the wire. Those of gaps and renewals say nothing of a record.
var ackKeys = map[int8]string{1: history.AckAccept, 2: history.AckRelease, 3: history.AckReject}

// shareRequest is a ShareFetch or a ShareAcknowledge. Either may carry acknowledgements.
type shareRequest struct {
	all     *Taps
	label   history.Name
	broker  int32
	request kmsg.Request
	topic   func(id [16]byte) string

	group string
	began time.Duration
	// acks holds those that are yet to be recorded.
	acks []entry
	// acquired says that the answer has handed records out.
	acquired bool
}

func (all *Taps) newShareRequest(
	label history.Name, broker int32, request kmsg.Request, topic func([16]byte) string,
) *shareRequest {
	s := &shareRequest{all: all, label: label, broker: broker, request: request, topic: topic, began: all.history.Now()}
	switch r := request.(type) {
	case *kmsg.ShareFetchRequest:
		s.group = orEmpty(r.GroupID)
		for _, t := range r.Topics {
			for _, p := range t.Partitions {
				for _, b := range p.AcknowledgementBatches {
					s.addAcks(t.TopicID, p.Partition, b.FirstOffset, b.LastOffset, b.AcknowledgeTypes)
				}
			}
		}
	case *kmsg.ShareAcknowledgeRequest:
		s.group = orEmpty(r.GroupID)
		for _, t := range r.Topics {
			for _, p := range t.Partitions {
				for _, b := range p.AcknowledgementBatches {
					s.addAcks(t.TopicID, p.Partition, b.FirstOffset, b.LastOffset, b.AcknowledgeTypes)
				}
			}
		}
	}
	return s
}

func (s *shareRequest) entry(t history.Type, topic [16]byte, partition int32, first, last int64) entry {
	return entry{group: s.group, topic: s.topic(topic), Event: history.Event{
		Type: t, Began: s.began, Op: uint64(s.broker), Partition: partition, Offset: first, Value: last,
	}}
}

// addAcks takes one type for all the offsets, or one for each.
func (s *shareRequest) addAcks(topic [16]byte, partition int32, first, last int64, types []int8) {
	for i, t := range types {
		ack := s.entry(history.ShareAck, topic, partition, first+int64(i), first+int64(i))
		ack.key, ack.Outcome = ackKeys[t], history.Unknown
		if len(types) == 1 {
			ack.Value = last
		}
		switch {
		case ack.key == "":
		case i > 0 && types[i-1] == t:
			s.acks[len(s.acks)-1].Value = ack.Value
		default:
			s.acks = append(s.acks, ack)
		}
	}
}

// call records what the broker answers. answered is told of a success, and says whether the client may hear of it.
func (s *shareRequest) call(answered func(context.Context) (deliver bool)) wire.Call {
	return call[kmsg.Response]{
		request: s.request,
		answer:  func(ctx context.Context, r kmsg.Response) bool { return !s.take(r) || answered(ctx) },
		end:     func(bool) { s.recordAcks() },
	}
}

// take records an answer, and says whether the request as a whole succeeded.
func (s *shareRequest) take(response kmsg.Response) (succeeded bool) {
	var acquired []entry
	switch r := response.(type) {
	case *kmsg.ShareFetchResponse:
		succeeded = r.ErrorCode == 0
		for _, t := range r.Topics {
			for _, p := range t.Partitions {
				if p.ErrorCode == 0 || p.AcknowledgeErrorCode != 0 { // otherwise the broker may not have looked at them
					s.settle(t.TopicID, p.Partition, p.AcknowledgeErrorCode)
				}
				for _, a := range p.AcquiredRecords {
					e := s.entry(history.ShareAcquire, t.TopicID, p.Partition, a.FirstOffset, a.LastOffset)
					e.Seq = int64(a.DeliveryCount)
					acquired = append(acquired, e)
				}
			}
		}
	case *kmsg.ShareAcknowledgeResponse:
		succeeded = r.ErrorCode == 0
		for _, t := range r.Topics {
			for _, p := range t.Partitions {
				s.settle(t.TopicID, p.Partition, p.ErrorCode)
			}
		}
	}
	s.recordAcks()
	for _, e := range acquired {
		s.all.record(s.label, e)
	}
	s.acquired = len(acquired) > 0
	return succeeded
}

// settle leaves an error unknown, since the state may have been written all the same.
func (s *shareRequest) settle(topic [16]byte, partition int32, code int16) {
	for i := range s.acks {
		if ack := &s.acks[i]; ack.Partition == partition && ack.topic == s.topic(topic) {
			if ack.Outcome, ack.text = outcome(code); code != 0 {
				ack.Outcome = history.Unknown
			}
		}
	}
}

func (s *shareRequest) recordAcks() {
	for _, ack := range s.acks {
		s.all.record(s.label, ack)
	}
	s.acks = nil
}
