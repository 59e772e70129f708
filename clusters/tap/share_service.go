package tap

import (
	"context"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/ordeal-harness/ordeal/clusters/internal/wire"
	"github.com/ordeal-harness/ordeal/history"
)

// share follows a service's ShareFetch or ShareAcknowledge. To a trigger, an accept is a commit.
func (c connection) share(ctx context.Context, request kmsg.Request) (_ wire.Call, forward bool) {
	all := c.tap.all
	s := all.newShareRequest(c.label, all.brokerOf(c.proxy), request, func(id [16]byte) string {
		return all.topic("", id)
	})
	accepted := &commit{process: c.process}
	for _, ack := range s.acks {
		if ack.key == history.AckAccept {
			accepted.add(partition{s.group, ack.topic, ack.Partition}, ack.Value+1)
		}
	}
	forward = len(s.acks) > 0 || c.awaitFeeding(ctx)
	answered := func(context.Context, bool) bool { return true }
	if advanced, t := accepted.advance(); t != nil && len(advanced) > 0 {
		if forward, answered = t.onCommit(ctx, advanced); !forward {
			return nil, false
		}
	}
	return s.call(func(ctx context.Context) bool {
		if s.acquired {
			c.mu.Lock()
			c.noteRecords()
			c.mu.Unlock()
		}
		return answered(ctx, true)
	}), forward
}

func (all *Taps) brokerOf(proxy *wire.Proxy) int32 {
	for id, p := range all.proxies {
		if p == proxy {
			return id
		}
	}
	return -1
}

func (c connection) shareHeartbeat(r *kmsg.ShareGroupHeartbeatRequest) wire.Call {
	c.tap.groups.Store(r.GroupID, true)
	c.learn(history.SettingGroupProtocol, history.ShareProtocol)
	id := memberID{r.GroupID, r.MemberID}
	if r.MemberEpoch < 0 {
		c.forget(id, history.MemberLeft)
		return nil
	}
	return onAnswer(r, func(response *kmsg.ShareGroupHeartbeatResponse) {
		leave := &kmsg.ShareGroupHeartbeatRequest{
			Version: r.Version, GroupID: r.GroupID, MemberID: r.MemberID, MemberEpoch: -1,
		}
		c.heard(id, response.ErrorCode, leave)
		if response.ErrorCode == 0 && response.Assignment != nil {
			c.assigned(r.GroupID, response.MemberEpoch)
		}
	})
}
