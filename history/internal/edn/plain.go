package edn

// plainMap reads a top-level map, if all in it is vectors, maps, keywords, symbols and
// short integers, on one line. Nearly every operation of a history is, and one loop without calls
// reads it twice as fast as form does. It returns 0 to leave the value, and any error, to form.
func (s *scanner) plainMap(at int) int {
	const safeDigits = 18 // they always fit 64 bits
	buf := s.buf
	tape := s.tape[:cap(s.tape)]
	// While a collection is open, its node has its parent in next, and its parent's items in number.
	size := len(s.tape)
	depth := 0
	open := int32(-1)
	items := int64(0)
	for at < len(buf) && size < len(tape) {
		c := buf[at]
		end := at + 1
		n := &tape[size]
		switch {
		case c-'0' <= 9:
			number := int64(c - '0')
			for ; end < len(buf) && buf[end]-'0' <= 9; end++ {
				number = 10*number + int64(buf[end]-'0')
			}
			if end-at > safeDigits || end == len(buf) || classes[buf[end]] == inAtom {
				return 0
			}
			size++
			items++
			n.set(Int, at, end, size, number)
		case c == '[' || c == '{':
			depth++
			if depth > maxDepth {
				return 0
			}
			n.set(Sequence, at, 0, int(open), items+1)
			if c == '{' {
				n.kind = Map
			}
			open = int32(size)
			size++
			items = 0
		case c == ']' || c == '}':
			n = &tape[open]
			if buf[n.start]+2 != c || c == '}' && items%2 == 1 {
				return 0
			}
			open = n.next
			items, n.number = n.number, items
			n.next = int32(size)
			n.end = int32(end)
			depth--
			if depth == 0 {
				s.tape = tape[:size]
				return end
			}
		case c == ':' || c-'a' <= 'z'-'a':
			for end < len(buf) && classes[buf[end]] == inAtom {
				end++
			}
			size++
			items++
			n.set(Atom, at, end, size, 0)
		case c != ' ' && c != ',':
			return 0
		}
		at = end
		if at < len(buf) && buf[at] == ',' {
			at++
		}
		if at < len(buf) && buf[at] == ' ' {
			at++
		}
	}
	return 0
}
