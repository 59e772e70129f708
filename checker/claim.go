package checker

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/ordeal-harness/ordeal/history"
	"github.com/ordeal-harness/ordeal/internal/util/keyerr"
)

// ValidateClaim returns nil if a history can be judged against c. Letter case and surrounding
// spaces do not matter. The error is a keyerr that names the wrong key, such as "delivery" or "allow.1".
func ValidateClaim(c history.Claim) error {
	c = normalize(c)
	if err := oneOf("delivery", c.Delivery, Deliveries()); err != nil {
		return err
	}
	if err := oneOf("order", c.Order, Orders()); err != nil {
		return err
	}
	for i, bound := range []float64{c.MaxUnavailable, c.MaxLatency} {
		if bound < 0 {
			return keyerr.Errorf([]string{"max-unavailable", "max-latency"}[i], "must be more than 0")
		}
	}
	for i, kind := range c.Allow {
		if err := oneOf(fmt.Sprintf("allow.%d", i), kind, Kinds()); err != nil {
			return err
		}
	}
	for i, kind := range c.Forbid {
		key := fmt.Sprintf("forbid.%d", i)
		if err := oneOf(key, kind, Kinds()); err != nil {
			return err
		}
		if slices.Contains(c.Allow, kind) {
			return keyerr.Errorf(key, "%s is allowed too; keep it in one of the two lists", kind)
		}
	}
	return nil
}

func oneOf(key, value string, valid []string) error {
	switch {
	case slices.Contains(valid, value):
		return nil
	case value == "":
		return keyerr.Errorf(key, "missing; give one of %s", strings.Join(valid, ", "))
	}
	return keyerr.Errorf(key, "%q is not known; give one of %s", value, strings.Join(valid, ", "))
}

// normalize returns c in lower case, sharing no storage with it.
func normalize(c history.Claim) history.Claim {
	clean := func(s string) string { return strings.ToLower(strings.TrimSpace(s)) }
	cleanAll := func(list []string) (out []string) {
		for _, s := range list {
			out = append(out, clean(s))
		}
		return out
	}
	return history.Claim{
		Delivery: clean(c.Delivery), Order: clean(c.Order),
		Allow: cleanAll(c.Allow), Forbid: cleanAll(c.Forbid),
		MaxUnavailable: c.MaxUnavailable, MaxLatency: c.MaxLatency,
	}
}

// overlay lays opts over a history's own claim.
func overlay(own history.Claim, opts Options) (history.Claim, error) {
	c := normalize(own)
	over := normalize(history.Claim{Delivery: opts.Delivery, Order: opts.Order, Allow: opts.Allow, Forbid: opts.Forbid})
	if over.Delivery != "" {
		c.Delivery = over.Delivery
	}
	if over.Order != "" {
		c.Order = over.Order
	}
	c.MaxUnavailable = cmp.Or(opts.MaxUnavailable.Seconds(), c.MaxUnavailable)
	c.MaxLatency = cmp.Or(opts.MaxLatency.Seconds(), c.MaxLatency)
	c.Allow = union(c.Allow, over.Allow, over.Forbid)
	c.Forbid = union(c.Forbid, over.Forbid, over.Allow)
	if err := ValidateClaim(c); err != nil {
		return c, fmt.Errorf("the claim's %w", err)
	}
	return c, nil
}

// union returns own less overruled, then added, with no name twice.
func union(own, added, overruled []string) (out []string) {
	own = slices.DeleteFunc(own, func(kind string) bool { return slices.Contains(overruled, kind) })
	for _, kind := range slices.Concat(own, added) {
		if !slices.Contains(out, kind) {
			out = append(out, kind)
		}
	}
	return out
}
