package patch

import (
	"errors"
	"regexp"
	"strings"

	"github.com/ordeal-harness/ordeal/internal/util/properties"
)

// javaSyntax edits a .properties file, or one of environment variables.
type javaSyntax struct{ *file }

var errNoKey = errors.New("its key is not on that line")

// keyAndSeparator matches a line up to its value, if the key and its separator are both on it.
var keyAndSeparator = regexp.MustCompile(`^\s*(?:export\s+)?(?:[^\\=:\s]|\\.)+(?:\s*[=:]\s*|\s+)`)

// entry returns the first and last of the lines that make the property on line n.
func (s javaSyntax) entry(n int) (first, last line, err error) {
	lines := s.text.lines()
	if n > len(lines) {
		return line{}, line{}, errNoKey
	}
	end := n - 1
	for end+1 < len(lines) && continues(s.text.slice(lines[end].span)) {
		end++
	}
	return lines[n-1], lines[end], nil
}

func continues(line string) bool {
	line = strings.TrimRight(line, " \t\f")
	return (len(line)-len(strings.TrimRight(line, `\`)))%2 == 1
}

func (s javaSyntax) replace(e Edit) error {
	first, last, err := s.entry(e.Line)
	if err != nil {
		return err
	}
	key := s.text.match(keyAndSeparator, first.span)
	text := e.Value
	if key.empty() {
		text = e.Name + "=" + e.Value
	}
	s.text.replace(span{key.end, last.end}, text)
	return nil
}

func (s javaSyntax) remove(e Edit) error {
	first, last, err := s.entry(e.Line)
	if err == nil {
		s.text.replace(span{first.start, last.next}, "")
	}
	return err
}

// add puts a property beside the last of those whose names are most like its own.
func (s javaSyntax) add(e Edit) error {
	all, err := properties.Parse(s.path, s.content())
	if err != nil {
		return err
	}
	var beside properties.Property
	for _, p := range all {
		if p.Document == e.Document && sharedWords(p.Name, e.Name) >= sharedWords(beside.Name, e.Name) {
			beside = p
		}
	}
	text := e.Name + "=" + e.Value
	if beside.Name == export {
		text = export + " " + text
	}
	lines := s.text.lines()
	after := len(lines)
	if beside.Line > 0 {
		after = beside.Line
		for after < len(lines) && continues(s.text.slice(lines[after-1].span)) {
			after++
		}
	}
	// After the file's last line, that line might gain a line end, or be continued by the new one.
	if after > 0 && (!lines[after-1].ended() || continues(s.text.slice(lines[after-1].span))) {
		after--
		if beside.Line > 0 {
			after = beside.Line - 1
		}
	}
	s.text.insertLines(after, text)
	return nil
}

// sharedWords counts the words with which two names both begin.
func sharedWords(a, b string) (n int) {
	ours, theirs := split(a), split(b)
	for n < min(len(ours), len(theirs)) && ours[n] == theirs[n] {
		n++
	}
	return n
}
