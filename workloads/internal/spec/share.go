package spec

import (
	"maps"
	"strconv"
)

// shareProperties are those of a group's config that a share consumer takes. The rest are the group's, or the brokers'.
var shareProperties = []string{
	"max.poll.records", "max.poll.interval.ms", "fetch.max.wait.ms", "fetch.min.bytes", "fetch.max.bytes",
	"request.timeout.ms", "retry.backoff.ms", "metadata.max.age.ms",
}

const shareOffsetReset = "share.auto.offset.reset"

// Shares says whether it is a share group.
func (g Group) Shares() bool { return g.GroupType == Share }

// Shares says whether the stage reads in a share group.
func (a Application) Shares() bool { return a.GroupType == Share }

// GivesUp says whether a member is done with a record that fails. In a share group it rejects or releases it.
func (g Group) GivesUp() bool { return g.OnFailure == Skip || g.OnFailure == Release }

// GroupConfig returns the settings that the brokers keep for a share group.
func (g Group) GroupConfig() map[string]string {
	config := map[string]string{shareOffsetReset: g.Config.OffsetReset, "share.isolation.level": g.Config.Isolation}
	for name, value := range map[string]int{
		"share.record.lock.duration.ms": g.Config.LockDuration, "share.delivery.count.limit": g.Config.DeliveryLimit,
	} {
		if value != 0 {
			config[name] = strconv.Itoa(value)
		}
	}
	return config
}

// ShareConfig is GroupConfig for a stage. Its input is written before it starts, so it starts at the beginning.
func (a Application) ShareConfig() map[string]string {
	config := map[string]string{shareOffsetReset: "earliest"}
	maps.Copy(config, a.GroupConfig)
	return config
}

func (g *Group) checkSharing(path string) error {
	if !g.Shares() {
		const only = "only a share group has this: set group-type to share, or leave it out"
		return firstBroken(path,
			rule{g.OnFailure == Release, "on-failure", only},
			rule{g.Config.LockDuration != 0, "config.share.record.lock.duration.ms", only},
			rule{g.Config.DeliveryLimit != 0, "config.share.delivery.count.limit", only},
		)
	}
	const noOffsets = "a share group has no offsets of its own: leave it out"
	return firstBroken(path,
		rule{g.Defaults == Library, "defaults", "a share group's members run with Ordeal's defaults: leave it out"},
		rule{g.Config.Rack != "", "config.client.rack", "only leaders serve a share group: leave it out"},
		rule{g.Commit != AfterProcessing, "commit",
			"a share group's members accept each record after they have processed it: leave it out"},
		rule{g.Membership == Static || g.Membership == Manual, "membership",
			"a share group has only dynamic members: leave it out"},
		rule{g.Output != "", "output", "a share group's members write no output: give them a sink"},
		rule{g.OnFailure == RetryTopic || g.OnFailure == Replay, "on-failure",
			"in a share group, write pause to keep the record, release to get it again, or skip to reject it"},
		rule{g.Rewind != nil, "rewind", noOffsets},
		rule{g.StoredOffsets, "stored-offsets", noOffsets},
	)
}
