package clusters

import (
	"slices"

	"golang.org/x/mod/semver"
)

// SmallDiskBytes is the size of a broker's disk under Options.SmallDisks.
const SmallDiskBytes = 256 << 20

// Options says what a cluster must be ready for, besides its Spec.
type Options struct {
	// Shaping lets links between nodes be delayed and throttled. It costs a hop for all their traffic.
	Shaping bool
	// Clocks lets a broker's clock be set wrong, and Syncs lets a node's flushes be delayed and failed.
	Clocks, Syncs bool
	// SmallDisks gives each broker a disk of its own, in memory, so that one can be filled.
	SmallDisks bool
	// Removal has retention and the cleaner run often, and ShareGroups has those form and fail over in seconds.
	Removal, ShareGroups bool
	// Upgrades are the versions of Kafka that nodes may be restarted onto.
	Upgrades []string
	// Note, if set, is told of slow steps.
	Note func(string)
}

func (o *Options) switches() []*bool {
	return []*bool{&o.Shaping, &o.Clocks, &o.Syncs, &o.SmallDisks, &o.Removal, &o.ShareGroups}
}

// With returns options that are ready for all that either is.
func (o Options) With(other Options) Options {
	for i, on := range other.switches() {
		if *on {
			*o.switches()[i] = true
		}
	}
	for _, version := range other.Upgrades {
		if !slices.Contains(o.Upgrades, version) {
			o.Upgrades = append(slices.Clip(o.Upgrades), version)
		}
	}
	return o
}

func (o Options) equal(other Options) bool {
	return slices.EqualFunc(o.switches(), other.switches(), func(a, b *bool) bool { return *a == *b }) &&
		slices.Equal(o.Upgrades, other.Upgrades)
}

// CannotShare says why share groups cannot run here, or returns "". Only a cluster's own brokers know the version of
// one that the user has named.
func (h Host) CannotShare(s Spec) string {
	version := h.For(s).Kafka
	if version != "" && semver.Compare("v"+version, "v4.2") < 0 || s.Features["share.version"] == "0" {
		return "share groups need Kafka 4.2 or later, with share.version at 1"
	}
	return ""
}
