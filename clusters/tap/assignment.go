package tap

import (
	"cmp"
	"maps"
	"slices"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/ordeal-harness/ordeal/history"
)

// assignment is what a coordinator has told a member that it owns.
type assignment struct {
	group string
	// member is its instance id if it has one, since a static member's successor takes over its generation.
	member     string
	generation int32
	// partitions is nil if they could not be read.
	partitions map[string][]int32
}

func orEmpty(s *string) string { return *cmp.Or(s, new("")) }

// syncedAssignment reads a successful SyncGroup of a consumer.
func syncedAssignment(r *kmsg.SyncGroupRequest, response *kmsg.SyncGroupResponse) assignment {
	a := assignment{group: r.Group, member: cmp.Or(orEmpty(r.InstanceID), r.MemberID), generation: r.Generation}
	var given kmsg.ConsumerMemberAssignment
	if len(response.MemberAssignment) == 0 || given.ReadFrom(response.MemberAssignment) == nil {
		a.partitions = map[string][]int32{}
		for _, t := range given.Topics {
			a.partitions[t.Topic] = append(a.partitions[t.Topic], t.Partitions...)
		}
	}
	return a
}

// after returns a member's assignment after a successful heartbeat of KIP-848, which carries only what has changed.
// topic gives the name for an id.
func (a assignment) after(
	r *kmsg.ConsumerGroupHeartbeatRequest, response *kmsg.ConsumerGroupHeartbeatResponse, topic func([16]byte) string,
) assignment {
	if r.MemberEpoch <= 0 {
		a = assignment{group: r.Group, member: cmp.Or(orEmpty(r.InstanceID), orEmpty(response.MemberID), r.MemberID)}
	}
	a.generation = response.MemberEpoch
	if response.Assignment != nil {
		a.partitions = map[string][]int32{}
		for _, t := range response.Assignment.Topics {
			a.partitions[topic(t.TopicID)] = t.Partitions
		}
	}
	return a
}

func (a assignment) equal(b assignment) bool {
	return a.member == b.member && a.generation == b.generation &&
		maps.EqualFunc(a.partitions, b.partitions, slices.Equal)
}

func (a assignment) entry(topic string, partition int32) entry {
	e := history.Event{Type: history.WireAssign, Partition: partition, Value: int64(a.generation)}
	return entry{Event: e, group: a.group, topic: topic, key: a.member}
}

func (all *Taps) recordAssignment(client history.Name, a assignment) {
	for _, topic := range slices.Sorted(maps.Keys(a.partitions)) {
		for _, partition := range a.partitions[topic] {
			if topic != "" && a.generation > 0 {
				all.record(client, a.entry(topic, partition))
			}
		}
	}
}
