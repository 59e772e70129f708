package dump

import "bytes"

// Columns counts the console consumer's lines by what stands before their value. That tool labels neither the key nor
// the headers, so one line with user:1 there could have either, and only the whole dump can tell.
type Columns struct {
	// both counts the lines with headers and a key, and the others those with one field.
	both, key, headers, either int64
}

func (c *Columns) noteHeaders(hasKey, ended bool) {
	if hasKey {
		c.both++
	} else if ended {
		c.headers++
	}
}

// noteLone takes a field that is JSON for a key, although it has a colon.
func (c *Columns) noteLone(field []byte) {
	if bytes.IndexByte(field, ':') < 0 || isStructure(field) || field[0] == '"' {
		c.key++
	} else {
		c.either++
	}
}

// Add adds the counts of another parser.
func (c *Columns) Add(more Columns) {
	c.both += more.both
	c.key += more.key
	c.headers += more.headers
	c.either += more.either
}

// LacksKeys says that the dump was printed with headers and without keys.
func (c Columns) LacksKeys() bool { return c.headers > c.both+c.key }

// IsAmbiguous says that what was read as keys may be headers.
func (c Columns) IsAmbiguous() bool { return c.key == 0 && c.either > c.both }
