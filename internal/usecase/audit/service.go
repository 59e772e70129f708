package audit

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/ordeal-harness/ordeal/internal/usecase/audit/framework"
)

// conduct is what the service does around its clients, by its flags and its framework.
type conduct struct {
	processing string
	// skips says that it commits past a record whose processing keeps failing.
	skips bool
	// forgetsSends says that it goes on before a send is acknowledged, and never learns of a failure.
	forgetsSends bool
	// commitsOutside says that it commits in transactions, and that auto-commit does so outside them too.
	commitsOutside bool
}

// inFile reports whether the file decides a choice: one of its lines made it, or could change it. An audit judges such
// a choice. Any other is a default that only code replaces, which an audit cannot see, and so lists as an assumption.
func inFile(c framework.Choice) bool { return c.From.Line > 0 || len(c.Fix) > 0 }

// decide returns what the service does. A flag outranks the framework, but cannot undo a line that chose an unsafe
// value, except with a worse one.
func (m *model) decide(flag, given string, c framework.Choice, worstFirst ...string) string {
	for _, unsafe := range worstFirst {
		if given == unsafe {
			break
		}
		if c.Value == unsafe && c.From.Line > 0 {
			if given != "" {
				m.rule("%s chooses %s, whatever %s says", c.From.Place(), unsafe, flag)
			}
			return unsafe
		}
	}
	return cmp.Or(given, c.Value)
}

// readService comes after the clients are read. Its error is a contradiction among the flags and the files.
func (m *model) readService() error {
	around, send := m.consumer.framework, m.producer.framework.Send
	m.processing = cmp.Or(m.decide("--processing", m.Processing, around.Processing, pool, keyedPool), inline)
	failure := m.decide("--on-failure", m.OnFailure, around.Failure, skip)
	m.skips = failure == skip && (m.OnFailure != "" || inFile(around.Failure))
	m.forgetsSends = send.Value == framework.NotAwaited && inFile(send)

	commit := cmp.Or(m.decide("--commit", m.Commit, around.Commit, beforeProcessing), afterProcessing)
	if err := m.cannotCommit(commit); err != nil {
		if commit == m.Commit {
			return fmt.Errorf("--commit %s %w", commit, err)
		}
		m.rule("it is judged as committing after processing, since a %s commit %v", commit, err)
		commit = afterProcessing
	}
	m.commitsOutside = m.commit == auto && commit == transactional
	if m.commit != auto {
		m.commit = commit
	}

	describe := func(c framework.Choice, applies bool) {
		if applies && c.Text != "" {
			m.rule("%s", c.Text)
		}
	}
	describe(around.Commit, around.Commit.Value == m.commit)
	describe(around.Processing, around.Processing.Value == m.processing)
	describe(around.Failure, around.Failure.Value == failure && (failure != skip || m.skips))
	describe(send, send.Value == framework.Awaited || m.forgetsSends)
	return nil
}

// cannotCommit says why the service cannot commit in some way, or returns nil.
func (m *model) cannotCommit(commit string) error {
	switch {
	case (commit == inSink || commit == transactional) && m.processing != inline:
		return errors.New("stores each offset with its effect, which a pool cannot do in order")
	case commit == transactional && !m.transactions:
		return errors.New("needs a producer with a transactional.id; if your code sets one, add any to the file")
	}
	return nil
}
