package checker

import (
	"slices"

	"github.com/ordeal-harness/ordeal/checker/internal/anomaly"
	"github.com/ordeal-harness/ordeal/history"
)

// policy is a valid claim, asked which anomalies it forbids.
type policy struct {
	history.Claim
	// wantsLast says that a service's effect is to hold each key's last amount, whatever the claim.
	wantsLast bool
}

func newPolicy(c history.Claim, groups []history.Group) policy {
	keepsLast := func(g history.Group) bool { return g.Effect != nil && g.Effect.State == history.StateLast }
	return policy{c, slices.ContainsFunc(groups, keepsLast)}
}

// forbids says whether an instance of a kind breaks the claim. An excused instance is one that the
// design allows although its kind is forbidden; only the claim's own forbid list overrules that.
func (p policy) forbids(kind anomaly.Kind, excused bool) bool {
	switch {
	case p.names(kind):
		return true
	case excused, slices.Contains(p.Allow, kind.String()):
		return false
	}
	switch kind {
	case anomaly.LostWrite, anomaly.LostDelivery:
		return p.Delivery != history.AtMostOnce
	case anomaly.Unseen, anomaly.NotLinearizable:
		return p.forbids(anomaly.LostWrite, false)
	case anomaly.DuplicateWrite, anomaly.Redelivery:
		return p.Delivery != history.AtLeastOnce
	case anomaly.WrongState:
		return p.Delivery == history.ExactlyOnce || p.wantsLast
	case anomaly.WriteReorder, anomaly.PollRewind:
		return p.Order != history.NoOrder
	case anomaly.KeyReorder:
		return p.Order == history.KeyOrder || p.Order == history.TotalOrder
	case anomaly.TotalReorder:
		return p.Order == history.TotalOrder
	case anomaly.Unavailable:
		return p.MaxUnavailable > 0
	case anomaly.TooSlow:
		return p.MaxLatency > 0
	case anomaly.KeySplit, anomaly.ClientDied, anomaly.FailedSend:
		return false
	}
	return true
}

// names says whether the claim's own forbid list has a kind.
func (p policy) names(kind anomaly.Kind) bool { return slices.Contains(p.Forbid, kind.String()) }
