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
	r.answers = &answers{libraries: map[drivers.Client]*inspection{}}
	r.answers.open(ctx, note)
	defer r.answers.close()
	return New(r)
}

// answers holds what the audited libraries have said. A nil one holds nothing.
type answers struct {
	// libraries has those that are to be asked.
	libraries map[drivers.Client]*inspection
	// start is nil while nothing new may be asked. The search for a change has too many questions for a real client.
	start func(drivers.Client) (*protocol.Inspector, error)
}

// inspection is the asking of one library.
type inspection struct {
	// known holds each answer by its question.
	known     map[string]protocol.Answer
	inspector *protocol.Inspector
	// failure says why the library could not be asked.
	failure error
}

// about names libraries that are to be asked. Any other is only a supposition, for which the tables do.
func (a *answers) about(clients ...drivers.Client) {
	for _, client := range clients {
		if a != nil && a.libraries[client] == nil {
			a.libraries[client] = &inspection{known: map[string]protocol.Answer{}}
		}
	}
}

// get returns the library's answer if it has given one. An error says why it could not be asked.
func (a *answers) get(l library.Library, q protocol.Question) (_ protocol.Answer, answered bool, _ error) {
	if a == nil || a.libraries[l.Client] == nil || !l.ReadsProperties() {
		return protocol.Answer{}, false, nil
	}
	asked := a.libraries[l.Client]
	answer, found := asked.known[q.String()]
	if found || a.start == nil || asked.failure != nil {
		return answer, found, asked.failure
	}
	if asked.inspector == nil {
		asked.inspector, asked.failure = a.start(l.Client)
	}
	if asked.failure == nil {
		answer, asked.failure = asked.inspector.Inspect(q)
	}
	if asked.failure == nil {
		asked.known[q.String()] = answer
	}
	return answer, asked.failure == nil, asked.failure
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
	for _, asked := range a.libraries {
		if asked.inspector != nil {
			asked.inspector.Close()
		}
		asked.inspector = nil
	}
	a.start = nil
}

// outcome returns the library's own if it has given one, and otherwise the tables'.
func (m *model) outcome(l library.Library, q protocol.Question) library.Outcome {
	predicted := l.Predict(q)
	answer, answered, failure := m.answers.get(l, q)
	if !answered {
		if failure != nil {
			m.rule("Ordeal's tables stood in for %s: %s", l, firstLine(failure))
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
