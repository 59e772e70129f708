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

// held judges the history in dir under each guarantee, with and without the properties that cannot be modelled.
// forClaim are the reasons that were added to the run for the user's claim, which say nothing about another.
func (a *Audit) held(dir string, forClaim []string) (all, rest Held, err error) {
	deliveries := []guarantee{
		delivery(history.ExactlyOnce), delivery(history.AtLeastOnce), delivery(history.AtMostOnce),
	}
	orders := []guarantee{order(history.TotalOrder), order(history.KeyOrder), order(history.PartitionOrder)}
	results := map[string]*checker.Result{}
	strongest := func(held *Held, unmodelled []Setting, strongestFirst []guarantee) string {
		for _, g := range strongestFirst {
			if results[g.name] == nil && err == nil {
				results[g.name], err = run.Check(g.options, dir)
			}
			if err != nil {
				return ""
			}
			text := a.against(results[g.name], unmodelled, forClaim)
			if text == "" {
				return g.name
			}
			held.Against = append(held.Against, Evidence{g.label, text})
		}
		return "none"
	}
	judge := func(unmodelled []Setting) Held {
		held := Held{Against: []Evidence{}}
		held.Delivery = strongest(&held, unmodelled, deliveries)
		held.Order = strongest(&held, unmodelled, orders)
		return held
	}
	all = judge(a.Report.Unmodelled)
	rest = judge(nil)
	return all, rest, err
}

// against returns "" if a result's claim held: the run could have broken it and did not, and neither the settings nor
// the properties that cannot be modelled leave it open.
func (a *Audit) against(r *checker.Result, unmodelled []Setting, forClaim []string) string {
	// An order's own anomaly shows it best: a write-reorder may be of two keys.
	own := slices.DeleteFunc(slices.Clone(r.Anomalies), func(found checker.Anomaly) bool {
		return found.Kind != r.Claim.Order+"-reorder"
	})
	for _, found := range slices.Concat(own, r.Anomalies) {
		if slices.Contains(run.Violations(r), found.Kind) && !found.Allowed {
			return fmt.Sprintf("%s ×%d: %s", found.Kind, found.Count, found.Examples[0].Summary)
		}
	}
	if open := a.models.risks(r.Claim); len(open) > 0 {
		return "not shown: the settings leave " + strings.Join(open, " and ") + " open"
	}
	for _, s := range unmodelled {
		if a.matters(s, r.Claim) {
			return "not shown: " + s.Name + " cannot be modelled"
		}
	}
	for _, reason := range r.Reasons {
		if !slices.Contains(forClaim, reason) {
			return "not shown: " + reason
		}
	}
	return ""
}
