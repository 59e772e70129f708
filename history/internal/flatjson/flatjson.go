package flatjson

import (
	"encoding/json"
	"errors"
	"fmt"
	"unicode/utf8"
)

// Kind is the kind of a value.
type Kind int

// The kinds of value.
const (
	Null Kind = iota
	String
	// Bare is any other run of characters, which the caller parses as the number that it expects.
	Bare
)

// Scan calls visit for each member of the object that fills line. A string comes unquoted.
func Scan(line []byte, visit func(name []byte, kind Kind, value []byte) error) error {
	s := scanner{line: line}
	if !s.take('{') {
		return s.expected("{")
	}
	for more := !s.take('}'); more; {
		name, err := s.string()
		if err != nil {
			return err
		}
		if !s.take(':') {
			return s.expected("a colon")
		}
		kind, value, err := s.value()
		if err != nil {
			return err
		}
		more = s.take(',')
		if !more && !s.take('}') {
			return s.expected("a comma or }")
		}
		if err := visit(name, kind, value); err != nil {
			return err
		}
	}
	s.skipSpace()
	if s.at < len(line) {
		return s.expected("the end of the line")
	}
	return nil
}

type scanner struct {
	line []byte
	at   int
}

func (s *scanner) expected(what string) error {
	return fmt.Errorf("syntax error in column %d: expected %s", s.at+1, what)
}

func isSpace(c byte) bool { return c == ' ' || c == '\t' || c == '\r' }

func (s *scanner) skipSpace() {
	for s.at < len(s.line) && isSpace(s.line[s.at]) {
		s.at++
	}
}

func (s *scanner) take(c byte) bool {
	s.skipSpace()
	if s.at == len(s.line) || s.line[s.at] != c {
		return false
	}
	s.at++
	return true
}

func (s *scanner) value() (Kind, []byte, error) {
	s.skipSpace()
	if s.at < len(s.line) && s.line[s.at] == '"' {
		text, err := s.string()
		return String, text, err
	}
	start := s.at
	for ; s.at < len(s.line); s.at++ {
		if c := s.line[s.at]; c == ',' || c == '}' || c == '{' || c == '[' || isSpace(c) {
			break
		}
	}
	switch text := s.line[start:s.at]; string(text) {
	case "":
		return 0, nil, s.expected("a string or a number")
	case "null":
		return Null, nil, nil
	default:
		return Bare, text, nil
	}
}

func (s *scanner) string() ([]byte, error) {
	if !s.take('"') {
		return nil, s.expected("a string in double quotes")
	}
	start := s.at
	plain := true
	for ; s.at < len(s.line); s.at++ {
		c := s.line[s.at]
		switch {
		case c == '"':
			s.at++
			if plain {
				return s.line[start : s.at-1], nil
			}
			return unquote(s.line[start-1 : s.at])
		case c == '\\':
			s.at++
			plain = false
		case c < ' ' || c >= utf8.RuneSelf:
			plain = false
		}
	}
	s.at = len(s.line)
	return nil, s.expected("the end of the string")
}

func unquote(quoted []byte) ([]byte, error) {
	if !utf8.Valid(quoted) {
		return nil, errors.New("a string is not UTF-8")
	}
	var text string
	if err := json.Unmarshal(quoted, &text); err != nil {
		return nil, fmt.Errorf("syntax error: %w", err)
	}
	return []byte(text), nil
}
