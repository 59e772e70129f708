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
	reader *Reader
	// node is the one at that place of the reader's tape, or nil for a missing value.
	node *node
	at   int32
}

func (r *Reader) valueAt(at int32) Value { return Value{r, &r.tape[at], at} }

// Kind returns the value's kind.
func (v Value) Kind() Kind {
	if v.node == nil {
		return Missing
	}
	return v.node.kind
}

// Int returns an Int's value.
func (v Value) Int() int64 { return v.node.number }

// Text returns the value as it is spelt, or nothing for a missing one.
func (v Value) Text() []byte {
	if v.node == nil {
		return nil
	}
	return v.reader.buf[v.node.start:v.node.end]
}

// Is says whether the value is spelt so.
func (v Value) Is(text string) bool { return string(v.Text()) == text }

// Len returns the number of a collection's items, in which a map's keys and values both count.
func (v Value) Len() int {
	if v.node == nil || v.node.kind < Sequence {
		return 0
	}
	return int(v.node.number)
}

// First returns a collection's first item, or a missing value.
func (v Value) First() Value {
	if v.Len() == 0 {
		return Value{}
	}
	return v.reader.valueAt(v.at + 1)
}

// Second returns a collection's second item, or a missing value.
func (v Value) Second() Value {
	if v.Len() < 2 {
		return Value{}
	}
	return v.reader.valueAt(v.reader.tape[v.at+1].next)
}

// Next returns the item after this one, which must not be its collection's last.
func (v Value) Next() Value { return v.reader.valueAt(v.node.next) }

// Items yields a collection's items.
func (v Value) Items() iter.Seq[Value] {
	return func(yield func(Value) bool) {
		for at, left := v.at+1, v.Len(); left > 0; left-- {
			item := v.reader.valueAt(at)
			at = item.node.next
			if !yield(item) {
				return
			}
		}
	}
}

// Pairs yields a map's keys and values.
func (v Value) Pairs() iter.Seq2[Value, Value] {
	return func(yield func(Value, Value) bool) {
		for at, left := v.at+1, v.Len(); left > 1; left -= 2 {
			key := v.reader.valueAt(at)
			value := key.Next()
			at = value.node.next
			if !yield(key, value) {
				return
			}
		}
	}
}
