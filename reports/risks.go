package reports

import (
	"fmt"
	"strings"

	"github.com/ordeal-harness/ordeal/checker"
)

// riskView is the anomalies that one cause leaves open.
type riskView struct{ Anomaly, Settings, Why, Fault string }

func viewRisks(risks []checker.Risk) (views []riskView) {
	for _, r := range risks {
		v := riskView{escape(r.Anomaly), escape(strings.Join(r.Settings, ", ")), escape(r.Why), escape(r.Fault)}
		if last := len(views) - 1; last >= 0 && views[last].Settings == v.Settings && views[last].Why == v.Why {
			views[last].Anomaly += ", " + v.Anomaly
		} else {
			views = append(views, v)
		}
	}
	return views
}

// riskLines describes each risk in a line. Beside a violation they would bury the cause.
func (v runView) riskLines() (lines []string) {
	for _, r := range v.Risks {
		if v.Explanation == nil {
			what := joined(" with ", r.Anomaly, r.Settings)
			lines = append(lines, fmt.Sprintf("%s: %s; %s would show it", what, r.Why, r.Fault))
		}
	}
	return lines
}

func describeIncidents(incidents []checker.Incident) (lines []string) {
	for _, i := range incidents {
		line := fmt.Sprintf("%s ×%s, first at %.2f s: %s", i.Kind, number(i.Count), i.Time, i.Summary)
		lines = append(lines, escape(line))
	}
	return lines
}
