package audit

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ordeal-harness/ordeal/checker"
	"github.com/ordeal-harness/ordeal/history"
	"github.com/ordeal-harness/ordeal/internal/usecase/run"
)

// Held gives the strongest delivery and order that held, or "none", and what stands against the stronger ones.
type Held struct {
	Delivery string     `json:"delivery"`
	Order    string     `json:"order"`
	Against  []Evidence `json:"against"`
}

// Evidence stands against one guarantee.
type Evidence struct {
	Guarantee string `json:"guarantee"`
	Text      string `json:"text"`
}

// guarantee is a delivery or an order, with the options that check it and nothing else.
type guarantee struct {
	name, label string
	options     checker.Options
}

func delivery(name string) guarantee {
	return guarantee{name, name, checker.Options{Delivery: name, Order: history.NoOrder}}
}

func order(name string) guarantee {
	options := checker.Options{
		Delivery: history.AtMostOnce, Order: name, Allow: []string{"duplicate-write", "redelivery"},
	}
	return guarantee{name, name + " order", options}
}

// held judges the history in dir under each guarantee. unverified are the reasons that were added to the run for the
// user's claim, which say nothing about another.
func (a *Audit) held(dir string, unverified []string) (held Held, err error) {
	held.Against = []Evidence{}
	strongest := func(strongestFirst ...guarantee) (string, error) {
		for _, g := range strongestFirst {
			result, err := run.Check(g.options, dir)
			if err != nil {
				return "", err
			}
			text := a.against(result, unverified)
			if text == "" {
				return g.name, nil
			}
			held.Against = append(held.Against, Evidence{g.label, text})
		}
		return "none", nil
	}
	held.Delivery, err = strongest(
		delivery(history.ExactlyOnce), delivery(history.AtLeastOnce), delivery(history.AtMostOnce))
	if err != nil {
		return held, err
	}
	held.Order, err = strongest(order(history.TotalOrder), order(history.KeyOrder), order(history.PartitionOrder))
	return held, err
}

// against returns "" if a result's claim held: the run could have broken it and did not, and neither the settings nor
// the properties that cannot be modelled leave it open.
func (a *Audit) against(r *checker.Result, unverified []string) string {
	for _, found := range r.Anomalies {
		if slices.Contains(run.Violations(r), found.Kind) && !found.Allowed {
			return fmt.Sprintf("%s ×%d: %s", found.Kind, found.Count, found.Examples[0].Summary)
		}
	}
	if open := a.model.risks(r.Claim); len(open) > 0 {
		return "not shown: the settings leave " + strings.Join(open, " and ") + " open"
	}
	for _, s := range a.Report.Unmodelled {
		if a.matters(s, r.Claim) {
			return "not shown: " + s.Name + " cannot be modelled"
		}
	}
	for _, reason := range r.Reasons {
		if !slices.Contains(unverified, reason) {
			return "not shown: " + reason
		}
	}
	return ""
}
