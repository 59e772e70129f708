package kafkaop

import "bytes"

// text is some input. A function that reads it takes a place, and returns the place after what it read.
// If that is not plain, it returns notPlain, where nothing is, so that all later reads fail too.
type text []byte

const (
	notPlain = 1 << 30
	// safeDigits always fit 64 bits.
	safeDigits = 18
)

// readPlain takes a send, a poll or a transaction at the start of in, if it is invoked or succeeds, is
// spelt as Clojure prints one, and has only short integers, names and simple strings. It returns its size, or 0.
func (op *Op) readPlain(in text) int {
	op.reset()
	at := uint(0)
	if in.is(at, '#') { // a record's tag
		at = in.name(at + 1)
	}
	at = in.skip(at, '{')
	valued := false
	for in.is(at, ':') {
		switch {
		case in.has(at, ":index "):
			_, at = in.number(at + 7)
		case in.has(at, ":time "):
			var time int64
			time, at = in.number(at + 6)
			op.Time = max(op.Time, time)
		case in.has(at, ":type :invoke") && !valued:
			op.Type = Invoke
			at += 13
		case in.has(at, ":type :ok") && !valued:
			op.Type = OK
			at += 9
		case in.has(at, ":process "):
			at = in.term(at+9, &op.Process)
		case in.has(at, ":f ") && !valued:
			at = op.plainF(in, at+3)
		case in.has(at, ":value ") && !valued && op.Type != 0 && op.F.Text != nil:
			at = op.plainMicros(in, at+7)
			valued = true
		case in.has(at, ":rebalance-log []"):
			at += 17
		default:
			return 0
		}
		if in.is(at, '}') && valued && op.Process.IsInt {
			op.Workload = true
			return int(at + 1)
		}
		at = in.skip(in.skip(at, ','), ' ')
	}
	return 0
}

func (op *Op) plainF(in text, at uint) uint {
	end := at + 5
	if in.has(at, ":txn") {
		end = at + 4
	} else if !in.has(at, ":send") && !in.has(at, ":poll") {
		return notPlain
	}
	op.F.Text = in[at:end]
	return end
}

func (op *Op) plainMicros(in text, at uint) uint {
	at = in.skip(at, '[')
	for ; in.is(at, '['); op.Micros++ {
		switch {
		case in.has(at, "[:send "):
			at = op.plainSend(in, at)
		case in.has(at, "[:poll]"):
			op.add(Poll)
			at += 7
		case in.has(at, "[:poll {") && op.Type != Invoke:
			op.add(Poll)
			at = in.skip(op.plainFetches(in, at+8), ']')
		default:
			return notPlain
		}
		at = in.skipAny(at, ' ')
	}
	return in.skip(at, ']')
}

func (op *Op) plainSend(in text, start uint) uint {
	send := op.add(Send)
	at := in.skip(in.term(start+7, &send.Key), ' ')
	if in.is(at, '[') && op.Type != Invoke {
		at = send.plainRecord(in, at)
	} else {
		send.Offset = noOffset
		at = in.term(at, &send.Value)
	}
	if !in.is(at, ']') {
		return notPlain
	}
	send.Text = in[start : at+1]
	return at + 1
}

// plainFetches begins inside the map.
func (op *Op) plainFetches(in text, at uint) uint {
	for at < notPlain && !in.is(at, '}') {
		at = in.term(at, &op.add(Fetch).Key)
		at = in.skip(in.skip(at, ' '), '[')
		for in.is(at, '[') {
			at = in.skipAny(op.add(Record).plainRecord(in, at), ' ')
		}
		at = in.skipAny(in.skipAny(in.skip(at, ']'), ','), ' ')
	}
	return in.skip(at, '}')
}

// plainRecord begins on the bracket.
func (s *Step) plainRecord(in text, at uint) uint {
	s.Offset, at = in.number(at + 1)
	at = in.skip(at, ' ')
	if value, end := in.number(at); in.is(end, ']') { // as term would, but there are very many
		s.Value.Int = value
		s.Value.IsInt = true
		return end + 1
	}
	return in.skip(in.term(at, &s.Value), ']')
}

// term reads an integer, a keyword, a symbol or a string. Its callers see to it that a space, a comma or a
// closing bracket follows, so that it is not the start of something longer.
func (in text) term(start uint, into *Term) (end uint) {
	into.Int, end = in.number(start)
	into.IsInt = end < notPlain
	if !into.IsInt {
		end = in.word(start)
	}
	if end < notPlain {
		into.Text = in[start:end]
	}
	return end
}

func (in text) number(start uint) (number int64, at uint) {
	for at = start; at < uint(len(in)) && in[at]-'0' <= 9; at++ {
		number = 10*number + int64(in[at]-'0')
	}
	if at-start-1 >= safeDigits { // none, or too many
		return 0, notPlain
	}
	return number, at
}

// word reads a term that is no integer.
func (in text) word(at uint) uint {
	switch {
	case in.is(at, ':'):
		return in.name(at + 1)
	case in.is(at, '"'):
		if size := bytes.IndexAny(in[at+1:], `"\`); size >= 0 {
			return in.skip(at+1+uint(size), '"')
		}
	}
	return in.name(at)
}

// name reads a lower-case letter, and then letters, dots and hyphens.
func (in text) name(at uint) uint {
	if at >= uint(len(in)) || in[at]-'a' > 'z'-'a' {
		return notPlain
	}
	for at < uint(len(in)) && (in[at]|0x20-'a' <= 'z'-'a' || in[at] == '.' || in[at] == '-') {
		at++
	}
	return at
}

func (in text) is(at uint, c byte) bool { return at < uint(len(in)) && in[at] == c }

// has first tries the one byte that tells most of our words apart, since comparing them whole is a call.
func (in text) has(at uint, word string) bool {
	return in.is(at+2, word[2]) &&
		at+uint(len(word)) <= uint(len(in)) && string(in[at:at+uint(len(word))]) == word
}

// skip reads one byte that must be there.
func (in text) skip(at uint, c byte) uint {
	if in.is(at, c) {
		return at + 1
	}
	return notPlain
}

// skipAny reads one byte that may be there.
func (in text) skipAny(at uint, c byte) uint {
	if in.is(at, c) {
		return at + 1
	}
	return at
}
