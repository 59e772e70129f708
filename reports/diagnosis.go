package reports

import (
	"github.com/ordeal-harness/ordeal/checker"
	"github.com/ordeal-harness/ordeal/reports/internal/cause"
)

// Diagnosis explains a violation by one of its examples. Its strings are safe to print.
type Diagnosis struct {
	// Anomaly is the kind that most likely led to the others, and Example describes one case of it.
	Anomaly, Example string
	// Cause is one sentence. Proven says that it names a cause, and not only the lack of one.
	Cause  string
	Proven bool
	// Advice says what to change, and Fix lists the settings that do it, such as "acks=all" or
	// "consumers: {commit: in-sink}". Both are empty if no fix is known.
	Advice string
	Fix    []string
}

// Diagnose returns nil unless the verdict is a violation.
func Diagnose(r *checker.Result) *Diagnosis {
	v := viewStory(r)
	if v == nil {
		return nil
	}
	return &Diagnosis{Anomaly: cause.Explain(r).Kind, Example: v.Summary, Cause: v.Cause, Proven: v.Proven, Advice: v.Advice, Fix: v.Fix}
}
