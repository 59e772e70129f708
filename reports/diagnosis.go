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
	// Code names the cause, such as "send-not-awaited", if it was found in the requests of the user's service.
	Code string
	// Advice says what to change, and Fix lists the settings that do it, such as "acks=all" or
	// "consumers: {commit: in-sink}". Both are empty if no fix is known.
	Advice string
	Fix    []string
}

// Diagnose returns nil unless the verdict is a violation.
func Diagnose(r *checker.Result) *Diagnosis {
	x := cause.Explain(r)
	if x == nil {
		return nil
	}
	return new(diagnosisOf(x))
}

func diagnosisOf(x *cause.Explanation) Diagnosis {
	d := Diagnosis{
		Anomaly: escape(x.Kind), Example: escape(x.Example.Summary),
		Cause: escape(x.Cause), Proven: x.Proven, Advice: escape(x.Advice),
	}
	if found := x.Example.Cause; found != nil {
		d.Code = escape(string(found.Code))
	}
	for _, fix := range x.Fixes {
		settings := escapeAll(fix.Settings)
		if fix.Library != "" {
			settings[0] = "With " + fix.Library + ": " + settings[0]
		}
		d.Fix = append(d.Fix, settings...)
	}
	return d
}
