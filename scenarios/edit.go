package scenarios

import (
	"fmt"
	"strings"

	"github.com/ordeal-harness/ordeal/internal/util/usertext"
	"github.com/ordeal-harness/ordeal/scenarios/internal/render"
)

// Edit returns the scenario that change makes of a copy of s, or why that is invalid. Its Source is
// written anew, under the lines of comment, and has no fix.
func (s *Scenario) Edit(change func(*Scenario), comment ...string) (*Scenario, error) {
	edited, err := s.rewrite(nil)
	if err != nil {
		return nil, err
	}
	change(edited)
	return edited.rewrite(comment)
}

func (s *Scenario) rewrite(comment []string) (*Scenario, error) {
	text, err := render.YAML(file{
		Name: s.Name, Claim: writtenClaim(s.Claim), Duration: s.Duration, Cluster: s.Cluster, Topic: s.Topic,
		Workload: s.Workload, Faults: s.Faults, Expect: expect(s.Expect),
	}, fileShape())
	if err != nil {
		return nil, err
	}
	var source []byte
	for _, line := range comment {
		source = fmt.Appendln(source, strings.TrimSpace("# "+usertext.Escape(line)))
	}
	return parseWith(s.Secrets, s.Name, append(source, text...), Options{})
}
