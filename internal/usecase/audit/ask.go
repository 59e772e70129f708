package audit

import (
	"context"
	"slices"

	"github.com/ordeal-harness/ordeal/drivers"
	"github.com/ordeal-harness/ordeal/drivers/protocol"
	"github.com/ordeal-harness/ordeal/internal/usecase/audit/library"
)

// Open is New, with the real library's answer on the files in place of the tables', unless the request is to imitate
// it. If the library cannot be built or asked, the tables answer, and the report says so.
func Open(ctx context.Context, r Request, note func(string)) (*Audit, error) {
	if r.Imitate {
		return New(r)
	}
	r.answers = &answers{known: map[string]protocol.Answer{}}
	r.answers.open(ctx, note)
	defer r.answers.close()
	return New(r)
}

// answers holds what the audited library has said. A nil one holds nothing.
type answers struct {
	client drivers.Client
	// known holds each answer by its question.
	known map[string]protocol.Answer
	// start is nil while nothing new may be asked. The search for a change has too many questions for a real client.
	start     func(drivers.Client) (*protocol.Inspector, error)
	inspector *protocol.Inspector
	// failure says why the library could not be asked.
	failure error
}

// about names the library that is to be asked. Any other is only a supposition, for which the tables do.
func (a *answers) about(client drivers.Client) *answers {
	if a != nil {
		a.client = client
	}
	return a
}

func (a *answers) get(l library.Library, q protocol.Question) (protocol.Answer, bool) {
	if a == nil || l.Client != a.client || !l.ReadsProperties() {
		return protocol.Answer{}, false
	}
	answer, found := a.known[q.String()]
	if found || a.start == nil || a.failure != nil {
		return answer, found
	}
	if a.inspector == nil {
		a.inspector, a.failure = a.start(a.client)
	}
	if a.failure == nil {
		answer, a.failure = a.inspector.Inspect(q)
	}
	if a.failure == nil {
		a.known[q.String()] = answer
	}
	return answer, a.failure == nil
}

// open lets new questions be put to the library, until close. The first one starts its inspector.
func (a *answers) open(ctx context.Context, note func(string)) {
	if a != nil {
		a.start = func(c drivers.Client) (*protocol.Inspector, error) { return protocol.StartInspector(ctx, c, note) }
	}
}

func (a *answers) close() {
	if a == nil {
		return
	}
	if a.inspector != nil {
		a.inspector.Close()
	}
	a.start, a.inspector = nil, nil
}

// outcome returns the library's own if it has given one, and otherwise the tables'.
func (m *model) outcome(l library.Library, q protocol.Question) library.Outcome {
	predicted := l.Predict(q)
	answer, answered := m.answers.get(l, q)
	if !answered {
		if m.answers != nil && m.answers.failure != nil {
			m.rule("Ordeal's tables stood in for %s: %s", l, firstLine(m.answers.failure))
		}
		return predicted
	}
	m.rule("%s itself gave its clients' settings", l)
	actual := l.Read(q, answer)
	if actual.Refusal != nil && predicted.Refusal != nil && sameFault(*actual.Refusal, *predicted.Refusal) {
		return predicted // It knows the line, and repeats no value.
	}
	return actual
}

// sameFault reports whether the library's refusal names a property that the tables blame, or none at all.
func sameFault(actual, predicted library.Refusal) bool {
	blamed := func(name string) bool { return slices.Contains(predicted.Names, name) }
	return len(actual.Names) == 0 || slices.ContainsFunc(actual.Names, blamed)
}
