package wire

import (
	"errors"
	"net"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/ordeal-harness/ordeal/clusters/readers"
)

// fedEvery spares a busy connection the decoding of most of its Fetch responses.
const fedEvery = 100 * time.Millisecond

// noteRequest notes what a client uses the broker for.
func (s *session) noteRequest(h header) {
	switch kmsg.Key(h.key) {
	case kmsg.Fetch:
		s.seen.Fetches.Add(1)
	case kmsg.JoinGroup, kmsg.SyncGroup, kmsg.Heartbeat, kmsg.ConsumerGroupHeartbeat, kmsg.LeaveGroup,
		kmsg.OffsetFetch, kmsg.OffsetCommit, kmsg.TxnOffsetCommit,
		kmsg.AddPartitionsToTxn, kmsg.AddOffsetsToTxn, kmsg.EndTxn:
		s.proxy.Coordinates.Store(true)
	}
}

// noteResponse notes when a Fetch brings records. One that cannot be decoded is taken to.
func (s *session) noteResponse(h header, body []byte) {
	if last := s.fed.Load(); kmsg.Key(h.key) != kmsg.Fetch || last != nil && time.Since(*last) < fedEvery {
		return
	}
	response := kmsg.FetchResponse{Version: h.version}
	fed := h.version > response.MaxVersion() || response.ReadFrom(body) != nil
	for _, t := range response.Topics {
		for _, p := range t.Partitions {
			fed = fed || len(p.RecordBatches) > 0
		}
	}
	if fed {
		now := time.Now()
		s.fed.Store(&now)
		s.proxy.fed.Store(&now)
	}
}

// noteEnd takes the error of a read from the client, or of a write to it.
func (s *session) noteEnd(err error) {
	if err != nil && !errors.Is(err, net.ErrClosed) {
		s.seen.HungUp.Store(true)
	}
}

// LastFed returns when a Fetch last brought records, or the zero time.
func (p *Proxy) LastFed() time.Time {
	if last := p.fed.Load(); last != nil {
		return *last
	}
	return time.Time{}
}

// FedSince returns the open connections on which a Fetch has brought records since a time.
func (p *Proxy) FedSince(since time.Time) (conns []*readers.Conn) {
	p.mu.RLock()
	defer p.mu.RUnlock()
	for s := range p.sessions {
		if last := s.fed.Load(); last != nil && last.After(since) && s.ctx.Err() == nil && !s.seen.HungUp.Load() {
			conns = append(conns, &s.seen)
		}
	}
	return conns
}
