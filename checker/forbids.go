package checker

import (
	"slices"

	"github.com/ordeal-harness/ordeal/checker/internal/anomaly"
	"github.com/ordeal-harness/ordeal/history"
)

// Forbids says whether a valid claim forbids an anomaly, which must be one of Kinds.
func Forbids(c history.Claim, kind string) bool {
	return policy{Claim: c}.forbids(anomaly.Kind(slices.Index(Kinds(), kind)), false)
}
