package checker

import (
	"fmt"
	"slices"

	"github.com/ordeal-harness/ordeal/history"
)

// FollowerRead says that a broker served records of a partition that it did not lead.
type FollowerRead struct {
	Broker    int64  `json:"broker"`
	Rack      string `json:"rack,omitempty"`
	Topic     string `json:"topic"`
	Partition int32  `json:"partition"`
}

func (a *analysis) followerReads() (reads []FollowerRead) {
	for _, e := range a.Others {
		if e.Type == history.FollowerRead {
			reads = append(reads, FollowerRead{e.Value, a.Text(e.Key), a.Text(e.Topic), e.Partition})
		}
	}
	return reads
}

// unservedRacks returns a reason for each group that names its rack, and that only leaders served. Only a run of
// Ordeal's own would have seen a follower serve.
func (a *analysis) unservedRacks(reads []FollowerRead) (reasons []string) {
	for _, g := range a.Header.Groups {
		rack := a.Header.Settings[g.Scope]["client.rack"]
		served := slices.ContainsFunc(reads, func(r FollowerRead) bool {
			return r.Rack == rack && slices.Contains(g.Topics, r.Topic)
		})
		if rack != "" && a.Header.Cluster.Driven && !served {
			reasons = append(reasons, fmt.Sprintf("the group %s has client.rack=%s, and no follower in that rack "+
				"served it a record: that needs a partition which is led from another rack, a library that fetches "+
				"from followers, and the brokers' replica.selector.class", g.Name, rack))
		}
	}
	return reasons
}
