package tap

import (
	"context"
	"maps"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/ordeal-harness/ordeal/clusters/internal/wire"
	"github.com/ordeal-harness/ordeal/history"
)

const expireTimeout = 2 * time.Second

type memberID struct{ group, id string }

// member is one of a process's places in a group. It does not change.
type member struct {
	coordinator *wire.Proxy
	// leave is the request that takes it out of the group.
	leave kmsg.Request
}

// membership follows the requests of the classic protocol, and the heartbeats that replace them in the new one.
func (c connection) membership(request kmsg.Request) wire.Call {
	switch r := request.(type) {
	case *kmsg.JoinGroupRequest:
		return c.joinGroup(r)
	case *kmsg.SyncGroupRequest:
		return onAnswer(r, func(response *kmsg.SyncGroupResponse) {
			if response.ErrorCode == 0 {
				c.assigned(r.Group, r.Generation)
				if _, consumes := c.tap.groups.Load(r.Group); consumes {
					c.tap.all.recordAssignment(c.label, syncedAssignment(r, response))
				}
			}
		})
	case *kmsg.HeartbeatRequest:
		return onAnswer(r, func(response *kmsg.HeartbeatResponse) {
			c.heard(memberID{r.Group, r.MemberID}, response.ErrorCode, leaveGroup(r.Group, r.MemberID, r.InstanceID))
		})
	case *kmsg.LeaveGroupRequest:
		c.forget(memberID{r.Group, r.MemberID}, history.MemberLeft)
		for _, m := range r.Members {
			c.forget(memberID{r.Group, m.MemberID}, history.MemberLeft)
		}
	case *kmsg.ConsumerGroupHeartbeatRequest:
		return c.consumerHeartbeat(r)
	case *kmsg.ShareGroupHeartbeatRequest:
		return c.shareHeartbeat(r)
	}
	return nil
}

func (c connection) joinGroup(r *kmsg.JoinGroupRequest) wire.Call {
	switch r.ProtocolType {
	case "consumer":
		c.tap.groups.Store(r.Group, true)
		c.learn(history.SettingGroupProtocol, "classic")
	case "connect":
		c.learn(history.SettingFramework, history.FrameworkConnect)
	}
	for _, protocol := range r.Protocols {
		switch protocol.Name {
		case "stream":
			c.learn(history.SettingFramework, history.FrameworkStreams)
		case "RoundRobinAssigner":
			c.learn(history.SettingLibrary, "kafkajs")
		}
	}
	c.recordMember(r.Group, history.MemberRebalancing, 0)
	return onAnswer(r, func(response *kmsg.JoinGroupResponse) {
		code := response.ErrorCode
		switch code {
		case 0, kerr.MemberIDRequired.Code: // the coordinator waits for a member from the moment that it has an id
			c.heard(memberID{r.Group, response.MemberID}, 0, leaveGroup(r.Group, response.MemberID, r.InstanceID))
		default:
			c.heard(memberID{r.Group, r.MemberID}, code, nil)
		}
	})
}

func leaveGroup(group, id string, instance *string) kmsg.Request {
	members := []kmsg.LeaveGroupRequestMember{{MemberID: id, InstanceID: instance}}
	return &kmsg.LeaveGroupRequest{Version: 3, Group: group, Members: members}
}

func (c connection) consumerHeartbeat(r *kmsg.ConsumerGroupHeartbeatRequest) wire.Call {
	c.tap.groups.Store(r.Group, true)
	c.learn(history.SettingGroupProtocol, "consumer")
	id := memberID{r.Group, r.MemberID}
	switch {
	case r.MemberEpoch < 0:
		c.forget(id, history.MemberLeft)
		return nil
	case r.MemberEpoch == 0:
		c.recordMember(r.Group, history.MemberRebalancing, 0)
	}
	return onAnswer(r, func(response *kmsg.ConsumerGroupHeartbeatResponse) {
		if response.MemberID != nil && *response.MemberID != "" {
			id.id = *response.MemberID
		}
		leave := kmsg.NewPtrConsumerGroupHeartbeatRequest()
		leave.Version = r.Version
		leave.Group = r.Group
		leave.MemberID = id.id
		leave.MemberEpoch = -1
		c.heard(id, response.ErrorCode, leave)
		if response.ErrorCode == 0 && response.Assignment != nil {
			c.assigned(r.Group, response.MemberEpoch)
		}
		if response.ErrorCode == 0 {
			c.reassign(id, r, response)
		}
	})
}

func (p *process) reassign(
	id memberID, r *kmsg.ConsumerGroupHeartbeatRequest, response *kmsg.ConsumerGroupHeartbeatResponse,
) {
	p.mu.Lock()
	old := p.assignments[id]
	next := old.after(r, response, func(id [16]byte) string { return p.tap.all.topic("", id) })
	p.assignments[id] = next
	p.mu.Unlock()
	if !next.equal(old) && next.member != "" {
		p.tap.all.recordAssignment(p.label, next)
	}
}

// heard takes the coordinator's answer to a member.
func (c connection) heard(id memberID, code int16, leave kmsg.Request) {
	switch code {
	case 0:
		c.mu.Lock()
		defer c.mu.Unlock()
		c.members[id] = &member{coordinator: c.proxy, leave: leave}
	case kerr.UnknownMemberID.Code, kerr.FencedMemberEpoch.Code, kerr.FencedInstanceID.Code:
		c.forget(id, history.MemberEvicted)
	}
}

func (p *process) assigned(group string, generation int32) {
	if _, consumes := p.tap.groups.Load(group); consumes {
		p.joined.Store(true)
	}
	p.recordMember(group, history.MemberAssigned, generation)
}

// forget records why a member is one no more, unless that is known.
func (p *process) forget(id memberID, why string) {
	p.mu.Lock()
	_, was := p.members[id]
	delete(p.members, id)
	delete(p.assignments, id)
	p.mu.Unlock()
	if was {
		p.recordMember(id.group, why, 0)
	}
}

func (p *process) recordMember(group, step string, generation int32) {
	p.record(entry{Event: history.Event{Type: history.WireMember, Value: int64(generation)}, group: group, key: step})
}

// Expire takes a dead or frozen process out of its groups now, as their coordinators would when its session timed
// out, which by default takes 45 s. It says whether any coordinator did so.
func (t *Tap) Expire(ctx context.Context) (done bool) {
	ctx, cancel := context.WithTimeout(ctx, expireTimeout)
	defer cancel()
	p := t.current.Load()
	p.mu.Lock()
	members := maps.Clone(p.members)
	p.mu.Unlock()
	for id, m := range members {
		if response, err := m.coordinator.Ask(ctx, m.leave); err == nil && hasLeft(response) {
			p.forget(id, history.MemberEvicted)
			done = true
		}
	}
	return done
}

func hasLeft(response kmsg.Response) bool {
	switch r := response.(type) {
	case *kmsg.LeaveGroupResponse:
		return r.ErrorCode == 0 && len(r.Members) == 1 && r.Members[0].ErrorCode == 0
	case *kmsg.ShareGroupHeartbeatResponse:
		return r.ErrorCode == 0
	}
	return response.(*kmsg.ConsumerGroupHeartbeatResponse).ErrorCode == 0
}
