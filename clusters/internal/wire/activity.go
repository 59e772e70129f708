package wire

import (
	"errors"
	"net"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/ordeal-harness/ordeal/clusters/readers"
)

// decodeEvery spares a busy connection the decoding of most of its Fetch responses.
const decodeEvery = 100 * time.Millisecond

// noteRequest notes what a client uses the broker for.
func (s *session) noteRequest(h header) {
	switch kmsg.Key(h.key) {
	case kmsg.Fetch, kmsg.ShareFetch:
		s.seen.Fetches.Add(1)
	case kmsg.JoinGroup, kmsg.SyncGroup, kmsg.Heartbeat, kmsg.ConsumerGroupHeartbeat, kmsg.LeaveGroup,
		kmsg.OffsetFetch, kmsg.OffsetCommit, kmsg.TxnOffsetCommit, kmsg.ShareGroupHeartbeat,
		kmsg.AddPartitionsToTxn, kmsg.AddOffsetsToTxn, kmsg.EndTxn:
		s.proxy.Coordinates.Store(true)
	}
}

// noteResponse notes when a Fetch brings records. One that cannot be decoded counts as one that does.
func (s *session) noteResponse(h header, body []byte) {
	last := s.lastRecords.Load()
	if kmsg.Key(h.key) != kmsg.Fetch || last != nil && time.Since(*last) < decodeEvery {
		return
	}
	fetched := kmsg.FetchResponse{Version: h.version}
	hasRecords := h.version > fetched.MaxVersion() || fetched.ReadFrom(body) != nil
	for _, t := range fetched.Topics {
		for _, p := range t.Partitions {
			if len(p.RecordBatches) > 0 {
				hasRecords = true
				s.proxy.served.Store(Served{t.Topic, t.TopicID, p.Partition}, true)
			}
		}
	}
	if hasRecords {
		now := time.Now()
		s.lastRecords.Store(&now)
		s.proxy.lastRecords.Store(&now)
	}
}

// Served is a partition of which a Fetch has brought records. That names the topic, or from version 13 gives its id.
type Served struct {
	Topic     string
	TopicID   [16]byte
	Partition int32
}

// TakeServed returns those since the last call, as far as their responses were decoded.
func (p *Proxy) TakeServed() (served []Served) {
	for key := range p.served.Range {
		p.served.Delete(key)
		served = append(served, key.(Served))
	}
	return served
}

// noteEnd takes the error of a read from the client, or of a write to it.
func (s *session) noteEnd(err error) {
	if err != nil && !errors.Is(err, net.ErrClosed) {
		s.seen.HungUp.Store(true)
	}
}

// LastRecords returns when a Fetch last brought records, or the zero time.
func (p *Proxy) LastRecords() time.Time {
	if last := p.lastRecords.Load(); last != nil {
		return *last
	}
	return time.Time{}
}

// ReadersSince returns the open connections on which a Fetch has brought records since a time.
func (p *Proxy) ReadersSince(since time.Time) (conns []*readers.Conn) {
	p.mu.RLock()
	defer p.mu.RUnlock()
	for s := range p.sessions {
		last := s.lastRecords.Load()
		if last != nil && last.After(since) && s.ctx.Err() == nil && !s.seen.HungUp.Load() {
			conns = append(conns, &s.seen)
		}
	}
	return conns
}
