package scenarios

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ordeal-harness/ordeal/checker"
	"github.com/ordeal-harness/ordeal/internal/util/keyerr"
	"github.com/ordeal-harness/ordeal/nemesis"
	"github.com/ordeal-harness/ordeal/scenarios/internal/shape"
	"github.com/ordeal-harness/ordeal/scenarios/internal/tree"
)

// validate asks each section's owner whether it is possible. Each may rely on those before it.
func (s *Scenario) validate(root *tree.Node) error {
	for _, step := range []struct {
		section string
		check   func() error
	}{
		{"", func() error { return validateName(s.Name) }},
		{"claim", func() error { return checker.ValidateClaim(s.Claim) }},
		{"cluster", s.Cluster.Validate},
		{"topic", func() error { return s.Topic.Validate(s.Cluster) }},
		{"", s.Workload.Validate},
		{"faults", func() error { return nemesis.Validate(s.Faults, s.Setup()) }},
		{"", func() error { return s.Workload.Fits(s.Duration, nemesis.MostPartitions(s.Faults, s.Topic)) }},
		{"expect", s.Expect.validate},
	} {
		if err := step.check(); err != nil {
			return locate(root, step.section, err)
		}
	}
	return nil
}

// locate gives a line to an error of the form "PATH: text", whose path starts below section.
func locate(root *tree.Node, section string, err error) error {
	path, text, ok := strings.Cut(err.Error(), ": ")
	if ok && !strings.Contains(path, " ") {
		path = shape.Join(section, path)
	} else {
		path, text = section, err.Error()
	}
	if path == "" {
		return tree.Errorf(root.Line, "%s", text)
	}
	return tree.Errorf(root.Locate(path), "%s: %s", path, text)
}

func (e Expect) validate() error {
	if len(e.Anomalies) > 0 && e.Verdict != checker.Violation {
		return keyerr.Errorf("verdict", "%s contradicts the anomalies, which are violations; "+
			"expect a violation, or list allowed anomalies under shows", e.Verdict)
	}
	for i, kind := range e.Shows {
		if slices.Contains(e.Anomalies, kind) {
			return keyerr.Errorf(fmt.Sprintf("shows.%d", i),
				"%s is under anomalies too, and cannot be both allowed and a violation; keep it in one list", kind)
		}
	}
	return nil
}
