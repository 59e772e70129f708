package kafkaop

import (
	"fmt"
	"io"

	"github.com/ordeal-harness/ordeal/history/internal/edn"
)

// Type is an operation's :type.
type Type uint8

// The types.
const (
	Invoke Type = iota + 1
	OK
	Fail
	Info
)

// Op holds the entries of one of Jepsen's maps that matter. It is valid until its Reader's next call of Next.
type Op struct {
	Type Type
	// Time is in nanoseconds, and zero if there is none.
	Time       int64
	F, Process Term
	// Workload says that a client sends or polls. Micros then counts its micro-operations, and Steps has them.
	Workload bool
	Micros   int
	Steps    []Step
	// Value is that of any other operation.
	Value             edn.Value
	Error, Rebalances edn.Value
	Rewinds           bool
}

// Term is a value as it is spelt, and as a number if it is an integer.
type Term struct {
	Text  []byte
	Int   int64
	IsInt bool
}

// TermOf returns a value's term.
func TermOf(v edn.Value) Term {
	if v.Kind() == edn.Int {
		return Term{v.Text(), v.Int(), true}
	}
	return Term{Text: v.Text()}
}

// Is says whether the term is spelt so.
func (t *Term) Is(text string) bool { return string(t.Text) == text }

// StepKind says what a Step is.
type StepKind uint8

// The kinds of step, each with the fields that it uses.
const (
	// Send is a micro-operation: Key, Value, Offset, Text.
	Send StepKind = iota
	// Poll is a micro-operation. In a completion, its Fetches follow.
	Poll
	// Fetch is what a poll returned for one Key. Its Records follow.
	Fetch
	// Record is one that was polled: Value, Offset.
	Record
)

// noOffset is the Offset that is nil, negative or not given.
const noOffset = -1

// Step is a micro-operation, or a part of what one returned.
type Step struct {
	Kind StepKind
	// Value has its Text only if it is no integer.
	Key, Value Term
	Offset     int64
	// Text is how a Send is spelt.
	Text []byte
}

func (op *Op) reset() {
	steps := op.Steps[:0]
	*op = Op{}
	op.Steps = steps
}

// add returns a new step, which is valid until the next call. It may hold an earlier one's fields.
func (op *Op) add(kind StepKind) *Step {
	count := len(op.Steps)
	if count == cap(op.Steps) {
		op.Steps = append(op.Steps, Step{})
	}
	op.Steps = op.Steps[:count+1]
	op.Steps[count].Kind = kind
	return &op.Steps[count]
}

// Reader gives the operations of a history.
type Reader struct {
	values *edn.Reader
	op     Op
}

// NewReader returns a reader that refuses an operation of more than maxBytes.
func NewReader(in io.Reader, maxBytes int) *Reader {
	return &Reader{values: edn.NewReader(in, maxBytes)}
}

// Next returns the next operation, or io.EOF, or edn.ErrCut. Other errors name their line.
func (r *Reader) Next() (*Op, error) {
	if size := r.op.readPlain(r.values.Ahead()); size > 0 {
		r.values.Skip(size)
		return &r.op, nil
	}
	v, err := r.values.Next()
	if err != nil {
		return nil, err
	}
	if err := r.op.readValue(v); err != nil {
		return nil, fmt.Errorf("line %d: %w", r.Line(), err)
	}
	return &r.op, nil
}

// Line returns the line on which the current operation begins.
func (r *Reader) Line() int { return r.values.Line() }
