package properties

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf16"
)

const blanks = " \t\f"

var errBadUnicodeEscape = errors.New(`\u needs four hexadecimal digits; write \\ for a backslash`)

// parseJava follows java.util.Properties, except that spaces after the backslash that ends a line do not keep it
// from joining the next. As in Spring, a line `#---` starts a new document.
//
// github.com/magiconair/properties cannot stand in for it: it gives no line numbers, quotes values in its errors,
// and silently misreads a line that is continued before its value starts.
func parseJava(text string) ([]Property, error) {
	var all []Property
	document := 0
	lines := strings.Split(text, "\n")
	for i := 0; i < len(lines); i++ {
		line := strings.Trim(lines[i], blanks)
		if line == "#---" || line == "!---" {
			document++
		}
		// A backslash alone continues nothing, so a comment may still follow it.
		if line == "" || line == `\` || line[0] == '#' || line[0] == '!' {
			continue
		}
		joined, continuations := logicalLine(lines[i:])
		name, value, err := split(joined)
		if err != nil {
			return nil, fmt.Errorf("%d: %w", i+1, err)
		}
		all = append(all, Property{Name: name, Value: value, Line: i + 1, Document: document})
		i += continuations
	}
	return all, nil
}

// logicalLine joins the first line with those that continue it, and counts those.
func logicalLine(lines []string) (text string, continuations int) {
	var joined strings.Builder
	for i, line := range lines {
		line = strings.Trim(line, blanks)
		backslashes := len(line) - len(strings.TrimRight(line, `\`))
		if backslashes%2 == 0 {
			return joined.String() + line, i
		}
		joined.WriteString(line[:len(line)-1])
	}
	return joined.String(), len(lines) - 1
}

// split cuts a logical line at its first unescaped =, : or blank.
func split(line string) (name, value string, err error) {
	end := 0
	for end < len(line) && !strings.ContainsRune("=:"+blanks, rune(line[end])) {
		if line[end] == '\\' {
			end++
		}
		end++
	}
	end = min(end, len(line))
	value = strings.TrimLeft(line[end:], blanks)
	if strings.HasPrefix(value, "=") || strings.HasPrefix(value, ":") {
		value = value[1:]
	}
	name, err = unescape(line[:end])
	if err != nil {
		return "", "", err
	}
	value, err = unescape(value)
	return name, value, err
}

// unescape works in UTF-16, because two \u escapes may make one character.
func unescape(text string) (string, error) {
	var units []uint16
	for rest := []rune(text); len(rest) > 0; {
		switch {
		case rest[0] != '\\' || len(rest) == 1:
			units = utf16.AppendRune(units, rest[0])
			rest = rest[1:]
		case rest[1] != 'u':
			units = utf16.AppendRune(units, escaped(rest[1]))
			rest = rest[2:]
		case len(rest) < len(`\u0000`):
			return "", errBadUnicodeEscape
		default:
			unit, err := strconv.ParseUint(string(rest[2:6]), 16, 16)
			if err != nil {
				return "", errBadUnicodeEscape
			}
			units = append(units, uint16(unit))
			rest = rest[6:]
		}
	}
	return string(utf16.Decode(units)), nil
}

// escaped returns what a character means after a backslash.
func escaped(r rune) rune {
	if at := strings.IndexRune("tnrf", r); at >= 0 {
		return rune("\t\n\r\f"[at])
	}
	return r
}
