package scenarios

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ordeal-harness/ordeal/checker"
	"github.com/ordeal-harness/ordeal/internal/util/keyerr"
	"github.com/ordeal-harness/ordeal/internal/util/spelling"
	"github.com/ordeal-harness/ordeal/nemesis"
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
		{"", func() error { return s.Workload.ValidateClaim(s.Claim) }},
		{"", func() error { return s.Workload.ValidateCompaction(s.Topic.Compacts(s.Cluster)) }},
		{"", s.validateClientRacks},
		{"faults", func() error { return nemesis.Validate(s.Faults, s.Setup()) }},
		{"", func() error { return s.Workload.Fits(s.Duration, nemesis.MostPartitions(s.Faults, s.Topic)) }},
		{"expect", s.Expect.validate},
	} {
		if err := step.check(); err != nil {
			return locate(root, keyerr.Under(step.section, err))
		}
	}
	return nil
}

// validateClientRacks leaves a scenario without racks to the host, which may have its own.
func (s *Scenario) validateClientRacks() error {
	for i, g := range s.Workload.Consumers {
		if name := g.Config.Rack; name != "" && len(s.Cluster.Racks) > 0 && !slices.Contains(s.Cluster.Racks, name) {
			return keyerr.Errorf(fmt.Sprintf("consumers.%d.config.client.rack", i),
				"there is no rack %s; cluster.racks has %s", spelling.Quote(name), strings.Join(s.Cluster.Racks, ", "))
		}
	}
	return nil
}

// locate gives an error the line of its key. One without a key is about the whole file.
func locate(root *tree.Node, err error) error {
	key, _ := keyerr.Split(err)
	if key == "" {
		return tree.Errorf(root.Line, "%v", err)
	}
	return tree.Errorf(root.Locate(key), "%v", err)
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
