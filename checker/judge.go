package checker

import (
	"errors"

	"github.com/ordeal-harness/ordeal/history"
)

// Options are laid over the claim in a history's header. The zero value keeps that claim.
type Options struct {
	// Delivery and Order replace the history's own, unless they are empty.
	Delivery, Order string
	// Allow and Forbid name anomaly kinds. They add to the history's own lists, and overrule them.
	Allow, Forbid []string
	// Thorough gives porcupine every window of the history instead of an even sample.
	Thorough bool
}

// Judge reads r to its end and judges it. It does not close r.
func Judge(r *history.Reader, opts Options) (*Result, error) {
	if _, err := overlay(r.Header().Claim, opts); err != nil {
		return nil, err
	}
	return nil, errors.New("the checks are not written yet")
}
