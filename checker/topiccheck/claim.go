package topiccheck

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/ordeal-harness/ordeal/checker"
	"github.com/ordeal-harness/ordeal/history"
)

// The anomalies that a scan finds. The last three need an output.
const (
	SequenceGap    = "sequence-gap"
	DuplicateWrite = "duplicate-write"
	WriteReorder   = "write-reorder"
	KeySplit       = "key-split"
	LostDelivery   = "lost-delivery"
	Redelivery     = "redelivery"
	KeyReorder     = "key-reorder"
)

// Kinds lists them.
func Kinds() []string {
	return []string{SequenceGap, DuplicateWrite, WriteReorder, KeySplit, LostDelivery, Redelivery, KeyReorder}
}

// kinds has each anomaly's meaning, and what the records must have to show it.
var kinds = map[string]struct{ meaning, needs string }{
	SequenceGap: {"A key's sequence numbers skip some.", "a key with two numbers"},
	DuplicateWrite: {"One id, or one number of a key, stands at two offsets.",
		"two records with an id or a number"},
	WriteReorder: {"A key's records were written out of the order of their numbers.",
		"a key with two numbers in one partition"},
	KeySplit:     {"One key is in several partitions, so its order rests on luck.", "a key with two records"},
	LostDelivery: {"A record of the input is not in the output.", "an id that both topics have"},
	Redelivery: {"A record is in the output more often than in the input.",
		"an id that both topics have"},
	KeyReorder: {"A key's records reached the output out of their order.",
		"a key with two records in one partition of the output"},
}

// ParseClaim returns a claim in lower case, or says which flag is wrong. Delivery and Order may be empty.
func ParseClaim(c history.Claim) (history.Claim, error) {
	var err error
	oneOf := func(flag, value string, valid []string) string {
		value = strings.ToLower(strings.TrimSpace(value))
		if value != "" && !slices.Contains(valid, value) {
			err = cmp.Or(err,
				fmt.Errorf("--%s: %q is not known; give one of %s", flag, value, strings.Join(valid, ", ")))
		}
		return value
	}
	parsed := history.Claim{
		Delivery: oneOf("delivery", c.Delivery, checker.Deliveries()),
		Order:    oneOf("order", c.Order, checker.Orders()),
	}
	for _, kind := range c.Allow {
		parsed.Allow = append(parsed.Allow, oneOf("allow", kind, Kinds()))
	}
	for _, kind := range c.Forbid {
		kind = oneOf("forbid", kind, Kinds())
		if slices.Contains(parsed.Allow, kind) {
			err = cmp.Or(err, fmt.Errorf("%s is in both --allow and --forbid; keep it in one", kind))
		}
		parsed.Forbid = append(parsed.Forbid, kind)
	}
	return parsed, err
}

// withDefaults gives a claim the defaults of a scenario's.
func withDefaults(c history.Claim) history.Claim {
	c.Delivery = cmp.Or(c.Delivery, history.AtLeastOnce)
	c.Order = cmp.Or(c.Order, history.KeyOrder)
	return c
}

// forbids asks the checker. Unless the claim names it, a gap is judged as a lost write.
func forbids(c history.Claim, kind string) bool {
	if kind != SequenceGap {
		return checker.Forbids(c, kind)
	}
	return slices.Contains(c.Forbid, kind) || !slices.Contains(c.Allow, kind) && checker.Forbids(c, "lost-write")
}
