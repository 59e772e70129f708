package consume

import (
	"context"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/ordeal-harness/ordeal/workloads/internal/spec"
)

// batch gives the built-in client max.poll.interval.ms, which franz-go lacks.
//
// A member that processes inline takes up to max.poll.records of the records in its hands, and must
// finish them within the interval. If it does not, it leaves its group and finishes them all the
// same, as Java's consumer does. The coordinator then refuses its commit, and it joins again.
// Waiting is not processing: a member whose partitions are paused keeps polling, as does one with a pool.
type batch struct {
	began      time.Time
	unfinished int
	// late says that the interval has passed, and left that the coordinator has been told.
	late, left bool
}

// fromBatch returns how many of count records belong to the batch, which it begins if there is
// none. The caller holds m.state, as for all that follows.
func (m *member) fromBatch(count int) int {
	if m.batch.unfinished == 0 {
		m.batch = batch{began: time.Now(), unfinished: min(m.cleared(), m.Spec.Config.MaxPollRecords)}
	}
	return min(count, m.batch.unfinished)
}

// cleared counts the records that the member may process.
func (m *member) cleared() (count int) {
	for _, p := range m.parts {
		count += p.cleared
	}
	return count
}

// advanceBatch follows an attempt that finished some records.
func (m *member) advanceBatch(finished int) {
	b, c := &m.batch, m.Spec.Config
	b.unfinished -= finished
	over := time.Since(b.began) - spec.Millis(c.MaxPollInterval)
	if over > 0 && m.guest == nil && m.Spec.Membership != spec.Manual {
		b.late = true
		if m.Spec.Commit == spec.BeforeProcessing { // no other member will get these
			b.unfinished = m.cleared()
		}
		// A static member only stops its heartbeats, so its session must end first.
		if m.Spec.Membership != spec.Static || over > spec.Millis(c.SessionTimeout) {
			m.leaveGroup()
		}
	}
	if b.unfinished == 0 {
		m.endBatch()
	}
}

func (m *member) endBatch() {
	if m.batch.late {
		m.leaveGroup()
	}
	m.batch = batch{}
}

// leaveGroup goes around the client, which could not join again after a leave of its own.
func (m *member) leaveGroup() {
	if m.batch.left {
		return
	}
	m.batch.left = true
	id, _ := m.client.GroupMetadata()
	var request kmsg.Request = &kmsg.LeaveGroupRequest{
		Group: m.id, MemberID: id, Members: []kmsg.LeaveGroupRequestMember{{MemberID: id}},
	}
	if m.Spec.Config.Protocol == spec.NewProtocol {
		leave := kmsg.NewPtrConsumerGroupHeartbeatRequest()
		leave.Group, leave.MemberID, leave.MemberEpoch = m.id, id, -1
		request = leave
	}
	ctx, cancel := context.WithTimeout(m.life, commitTimeout)
	defer cancel()
	_, _ = m.client.Request(ctx, request) // Java too tries once
}
