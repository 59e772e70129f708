package edn

import "iter"

// Kind is the kind of a value.
type Kind uint8

// The kinds.
const (
	// Missing is the kind of the zero Value.
	Missing Kind = iota
	// Int is an integer that fits 64 bits.
	Int
	// Atom is a keyword, a symbol, nil, a boolean, a character, or any other number.
	Atom
	String
	// Sequence is a vector, a list or a set.
	Sequence
	Map
)

// node is a value in a tape, which lists each collection before its items.
type node struct {
	// number is an Int's value, or how many items a collection has.
	number     int64
	start, end int32
	// next is the node after this one and all inside it.
	next int32
	kind Kind
}

// Value is valid until its Reader's next call of Next.
type Value struct {
	s  *page
	at int32
}

// Kind returns the value's kind.
func (v Value) Kind() Kind {
	if v.s == nil {
		return Missing
	}
	return v.s.tape[v.at].kind
}

// Int returns an Int's value.
func (v Value) Int() int64 { return v.s.tape[v.at].number }

// Text returns the value as it is spelt, or nothing for a missing one.
func (v Value) Text() []byte {
	if v.s == nil {
		return nil
	}
	return v.s.buf[v.s.tape[v.at].start:v.s.tape[v.at].end]
}

// Is says whether the value is spelt so.
func (v Value) Is(text string) bool { return string(v.Text()) == text }

// Len returns the number of a collection's items, in which a map's keys and values both count.
func (v Value) Len() int {
	if v.Kind() < Sequence {
		return 0
	}
	return int(v.s.tape[v.at].number)
}

// At returns a collection's item, or a missing value.
func (v Value) At(index int) Value {
	if index >= v.Len() {
		return Value{}
	}
	at := v.at + 1
	for range index {
		at = v.s.tape[at].next
	}
	return Value{v.s, at}
}

// Pair returns the two items of a sequence that has two.
func (v Value) Pair() (first, second Value, ok bool) {
	if v.s == nil || v.s.tape[v.at].kind != Sequence || v.s.tape[v.at].number != 2 {
		return first, second, false
	}
	return Value{v.s, v.at + 1}, Value{v.s, v.s.tape[v.at+1].next}, true
}

// Items yields a collection's items.
func (v Value) Items() iter.Seq[Value] {
	return func(yield func(Value) bool) {
		for at, left := v.at+1, v.Len(); left > 0 && yield(Value{v.s, at}); left-- {
			at = v.s.tape[at].next
		}
	}
}

// Pairs yields a map's keys and values.
func (v Value) Pairs() iter.Seq2[Value, Value] {
	return func(yield func(Value, Value) bool) {
		for at, left := v.at+1, v.Len(); left > 1; left -= 2 {
			value := v.s.tape[at].next
			if !yield(Value{v.s, at}, Value{v.s, value}) {
				return
			}
			at = v.s.tape[value].next
		}
	}
}
