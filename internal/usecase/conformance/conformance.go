package conformance

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/ordeal-harness/ordeal/drivers"
)

// DefaultTimeout is how long a driver gets for each step.
const DefaultTimeout = 30 * time.Second

// Status is the outcome of one rule.
type Status string

// The outcomes. A rule is skipped if it does not apply to the driver, or if an earlier failure stopped it.
const (
	Pass    Status = "pass"
	Fail    Status = "fail"
	Skipped Status = "skipped"
)

// Result is the outcome of one rule over all sessions.
type Result struct {
	Name        string `json:"name"`
	Requirement string `json:"requirement"`
	Status      Status `json:"status"`
	// Detail describes the first failure.
	Detail string `json:"detail,omitempty"`
}

// Report has one result for each rule.
type Report struct {
	Client drivers.Client `json:"client"`
	Passed bool           `json:"passed"`
	Rules  []Result       `json:"rules"`
}

// Test checks a Driven client's driver against every rule, and builds it first if needed. A broken
// rule is in the report. An error means that the test could not be done.
func Test(ctx context.Context, client drivers.Client, timeout time.Duration, note func(string)) (*Report, error) {
	command, err := drivers.Provide(ctx, client, note)
	if err != nil {
		return nil, err
	}
	t := newTester(command, timeout)
	var producerErr, consumerErr error
	var roles sync.WaitGroup
	roles.Go(func() { producerErr = t.runAll(ctx, producerUses(client)) })
	roles.Go(func() { consumerErr = t.runAll(ctx, consumerUses(client)) })
	roles.Wait()
	if err := errors.Join(producerErr, consumerErr); err != nil {
		return nil, err
	}
	return &Report{Client: client, Passed: len(t.failures()) == 0, Rules: t.results}, nil
}

// Precheck keeps a run from trusting a driver that nobody has tested. The zero Precheck is ready for use.
type Precheck struct {
	passed map[string]bool
}

// Run executes the user's own drivers among these uses, each with the settings that it is about to get,
// and returns an error for the first that breaks a rule. A use that has passed is not checked again.
func (p *Precheck) Run(ctx context.Context, uses []drivers.Use, note func(string)) error {
	for _, use := range uses {
		if !use.Client.IsExec() {
			continue
		}
		use = forSession(use)
		key := fmt.Sprint(use)
		if p.passed[key] {
			continue
		}
		note(fmt.Sprintf("checking that %s follows the protocol as a %s", use.Client, use.Role))
		t := newTester([]string{use.Client.Path()}, DefaultTimeout)
		t.precheck = true
		if _, err := t.runSession(ctx, use, false); err != nil {
			return err
		}
		if failures := t.failures(); len(failures) > 0 {
			return fmt.Errorf("%s breaks the rule %q, so a verdict could not be trusted; `ordeal driver test` checks "+
				"all rules.\n%s", use.Client, failures[0].Name, failures[0].Detail)
		}
		if p.passed == nil {
			p.passed = map[string]bool{}
		}
		p.passed[key] = true
	}
	return nil
}

// String returns a line for each rule, and a summary.
func (r *Report) String() string {
	var text strings.Builder
	counts := map[Status]int{}
	for _, rule := range r.Rules {
		counts[rule.Status]++
		fmt.Fprintf(&text, "%-8s %-20s %s\n", strings.ToUpper(string(rule.Status)), rule.Name, rule.Requirement)
		for line := range strings.Lines(rule.Detail) {
			fmt.Fprintf(&text, "%9s%s\n", "", strings.TrimSuffix(line, "\n"))
		}
	}
	fmt.Fprintf(&text, "\n%s: %d passed, %d failed, %d skipped", r.Client, counts[Pass], counts[Fail], counts[Skipped])
	if counts[Skipped] > 0 {
		text.WriteString("\nA rule is skipped if the manifest lacks its feature, or if an earlier failure stopped it.")
	}
	return text.String()
}

// tester runs sessions of one driver, and gathers their results.
type tester struct {
	command []string
	timeout time.Duration
	// precheck says that a run is waiting for the result.
	precheck bool

	mu      sync.Mutex
	results []Result
}

func newTester(command []string, timeout time.Duration) *tester {
	t := &tester{command: command, timeout: timeout}
	ofRoles := slices.Concat(producerRules(), consumerRules(), []rule{shareGroup})
	for _, r := range append([]rule{ready, validLines, exits}, ofRoles...) {
		t.results = append(t.results, Result{Name: r.name, Requirement: r.requirement, Status: Skipped})
	}
	return t
}

// runAll stops at a session that could not finish, since the next would only wait for the same time-out.
func (t *tester) runAll(ctx context.Context, uses []drivers.Use) error {
	for i, use := range uses {
		if finished, err := t.runSession(ctx, forSession(use), i == 0); !finished {
			return err
		}
	}
	return nil
}

// record keeps a rule's first failure, or else that it passed.
func (t *tester) record(r rule, failure error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	result := &t.results[slices.IndexFunc(t.results, func(result Result) bool { return result.Name == r.name })]
	switch {
	case result.Status == Fail:
	case failure == nil:
		result.Status = Pass
	default:
		result.Status = Fail
		result.Detail = failure.Error()
	}
}

func (t *tester) failures() []Result {
	return slices.DeleteFunc(slices.Clone(t.results), func(r Result) bool { return r.Status != Fail })
}
