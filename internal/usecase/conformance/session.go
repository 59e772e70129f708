package conformance

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/ordeal-harness/ordeal/drivers"
	"github.com/ordeal-harness/ordeal/drivers/protocol"
	"github.com/ordeal-harness/ordeal/internal/util/child"
	"github.com/ordeal-harness/ordeal/internal/util/secret"
)

// rule is one requirement of the protocol.
type rule struct {
	name, requirement string
	// check returns errNotApplicable, or how the driver broke the rule as a phrase that follows its name.
	check func(context.Context, *session) error
	// essential says that the later rules cannot be judged if this one fails.
	essential bool
	// once says that no setting bears on the rule. It runs in a role's first session, and in no precheck.
	once bool
	// skipsPrecheck says that a run would itself show a driver that breaks the rule.
	skipsPrecheck bool
}

var errNotApplicable = errors.New("the rule does not apply to this session")

// The rules of both roles. validLines has no check of its own, since any other can find a bad line.
var (
	ready      = rule{name: "ready", requirement: "It first says ready.", check: checkReady, essential: true}
	validLines = rule{name: "valid-lines", requirement: "Its stdout has only the protocol's lines."}
	exits      = rule{name: "exit", requirement: "It exits when its stdin ends.", check: checkExit, once: true}
)

// session is one driver process and its broker.
type session struct {
	drivers.Use
	expected properties
	command  []string
	timeout  time.Duration
	broker   *broker
	process  *protocol.Process
	// broken says that the driver has ended or hangs, or that its lines can no longer be followed.
	broken bool

	producerState
	consumerState
}

// runSession records the results of one use, and says whether it got through all of the rules.
func (t *tester) runSession(ctx context.Context, use drivers.Use, first bool) (finished bool, err error) {
	broker, err := startBroker(ctx)
	if err != nil {
		return false, fmt.Errorf("start the broker: %w", err)
	}
	defer broker.close()
	s := &session{Use: use, expected: expectedOf(use), command: t.command, timeout: t.timeout, broker: broker}
	s.pending = map[uint64]*send{}
	defer s.close()

	rules := consumerRules()
	switch use.Role {
	case drivers.AsProducer:
		rules = producerRules()
	case drivers.AsShareConsumer:
		rules = []rule{shareGroup}
	}
	for _, r := range slices.Concat([]rule{ready}, rules, []rule{exits}) {
		if r.once && !first || r.skipsPrecheck && t.precheck {
			continue
		}
		failure := r.check(ctx, s)
		switch {
		case ctx.Err() != nil:
			return false, ctx.Err()
		case errors.Is(failure, errNotApplicable):
		case errors.Is(failure, protocol.ErrBadLine):
			t.record(validLines, s.describe(failure))
		case errors.Is(failure, errUnassigned): // any poll can show this
			t.record(assigned, s.describe(failure))
		default:
			t.record(r, s.describe(failure))
		}
		if s.broken || r.essential && failure != nil {
			return false, nil
		}
	}
	t.record(validLines, nil)
	return true, nil
}

// describe makes a sentence of a check's failure.
func (s *session) describe(failure error) error {
	if failure == nil {
		return nil
	}
	if s.broken {
		failure = s.process.Abort(failure)
	}
	return fmt.Errorf("as a %s, the driver %w", s.Role, failure)
}

func (s *session) close() {
	if s.process != nil {
		s.process.Close()
	}
}

// open has the driver open its client.
func (s *session) open() {
	s.startStep()
	connection := properties{"bootstrap.servers": s.broker.address(), "client.id": "conformance"}
	if s.Output != nil {
		s.process.Open("output "+outputTopic, with(s.Output, connection))
	}
	if s.Role != drivers.AsProducer {
		connection["group.id"] = group
	}
	s.process.Open(string(s.Role)+" "+topic, with(s.Properties, connection))
}

// startStep gives the driver a new time-out.
func (s *session) startStep() { s.process.SetDeadline(time.Now().Add(s.timeout)) }

// receive returns the driver's next line. awaited names what it is part of, for an error.
func (s *session) receive(awaited string, words ...string) (protocol.Line, error) {
	line, err := s.process.Receive(words...)
	if err == nil {
		return line, nil
	}
	s.broken = true
	return line, fmt.Errorf("%w, while Ordeal waited for %s", err, awaited)
}

// number returns an expected property, if it is known.
func (s *session) number(property string) (int, bool) {
	n, err := strconv.Atoi(s.expected[property])
	return n, err == nil
}

// mismatch reports that a property had no effect. behaviour says what the library did.
func (s *session) mismatch(property, behaviour string) error {
	source := "was given"
	if s.Properties[property] == "" && s.Output[property] == "" && s.Properties[groupProtocol] == "" {
		source = "has a manifest with the default"
	}
	return fmt.Errorf("%s %s=%s, and %s", source, property, s.expected[property], behaviour)
}

// observed returns the check that the broker saw only the expected value of a property.
func observed(property string) func(context.Context, *session) error {
	return func(_ context.Context, s *session) error {
		if s.expected[property] == "" {
			return errNotApplicable
		}
		if seen := strings.Join(s.broker.seen(property), " and "); seen != s.expected[property] {
			return s.mismatch(property, "the broker saw "+seen)
		}
		return nil
	}
}

func checkReady(ctx context.Context, s *session) (err error) {
	s.process, err = protocol.Start(ctx, s.command, &child.Log{Secrets: secret.New(os.Environ(), nil)})
	if err != nil {
		return fmt.Errorf("did not start: %w", err)
	}
	err = s.process.AwaitReady(s.Client, s.timeout)
	s.broken = err != nil
	return err
}

func checkExit(_ context.Context, s *session) error {
	s.startStep()
	s.process.CloseInput()
	for {
		_, err := s.process.Receive(partitionWords...)
		if errors.Is(err, protocol.ErrEnded) {
			return nil
		}
		if errors.Is(err, protocol.ErrTimeout) {
			return fmt.Errorf("was still running %s after its stdin ended", s.timeout)
		}
		if err != nil {
			return err
		}
	}
}
