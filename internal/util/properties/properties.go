package properties

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf16"

	"github.com/ordeal-harness/ordeal/internal/util/plain"
)

// MaxBytes is the largest file that is read.
const MaxBytes = 1 << 20

// Property is one setting. Name and Value have no space around them.
type Property struct {
	Name, Value string
	File        string
	Line        int
	// Document counts the `---` lines before it.
	Document int
}

// Errorf returns an error that begins with the property's place and name.
func (p Property) Errorf(format string, args ...any) error {
	return fmt.Errorf("%s:%d: %s: %w", p.File, p.Line, p.Name, fmt.Errorf(format, args...))
}

var placeholder = regexp.MustCompile(`\$\{([^}:]{0,80})`)

// Resolved returns an error if the value has a ${PLACEHOLDER}, whose value only a deployment knows.
func (p Property) Resolved() error {
	if match := placeholder.FindStringSubmatch(p.Value); match != nil {
		return p.Errorf("it has the placeholder ${%s}; write the value that is deployed, which may not be the placeholder's default", match[1])
	}
	return nil
}

// nested matches the start of Spring's YAML, in a file whose name does not say what it is.
var nested = regexp.MustCompile(`(?im)^spring(\.kafka)?:[ \t]*(#.*)?$`)

// Read returns a file's properties in the order in which they stand.
func Read(path string) ([]Property, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, MaxBytes+1))
	if err != nil {
		return nil, err
	}
	if len(data) > MaxBytes {
		return nil, fmt.Errorf("%s is larger than %d bytes, the limit", path, MaxBytes)
	}
	return Parse(path, data)
}

// Parse is Read for a file's content.
func Parse(path string, data []byte) (all []Property, err error) {
	text := plain.Decode(data)
	if strings.ContainsRune(text, 0) || bytes.HasPrefix(data, []byte("\x1f\x8b")) {
		return nil, fmt.Errorf("%s is not text", path)
	}
	if ext := strings.ToLower(filepath.Ext(path)); ext == ".yaml" || ext == ".yml" || ext == ".json" || ext != ".properties" && nested.MatchString(text) {
		all, err = parseYAML(text)
	} else {
		all, err = parseJava(text)
	}
	if err != nil {
		return nil, fmt.Errorf("%s:%w", path, err)
	}
	for i, p := range all {
		all[i].File, all[i].Name, all[i].Value = path, strings.TrimSpace(p.Name), strings.TrimSpace(p.Value)
	}
	return all, nil
}

const blanks = " \t\f"

// parseJava follows java.util.Properties, but for one thing: spaces after the backslash that ends a
// line do not keep it from joining the next.
func parseJava(text string) (all []Property, err error) {
	lines, document := strings.Split(text, "\n"), 0
	for i := 0; i < len(lines); i++ {
		p, line := Property{Line: i + 1, Document: document}, strings.Trim(lines[i], blanks)
		if line == "#---" || line == "!---" {
			document++
		}
		if line == "" || line[0] == '#' || line[0] == '!' {
			continue
		}
		var whole strings.Builder
		for (len(line)-len(strings.TrimRight(line, `\`)))%2 == 1 {
			whole.WriteString(line[:len(line)-1])
			if line, i = "", i+1; i < len(lines) {
				line = strings.Trim(lines[i], blanks)
			}
		}
		if p.Name, p.Value, err = split(whole.String() + line); err != nil {
			return nil, fmt.Errorf("%d: %w", p.Line, err)
		}
		all = append(all, p)
	}
	return all, nil
}

func split(line string) (name, value string, err error) {
	end := 0
	for ; end < len(line) && !strings.ContainsRune("=:"+blanks, rune(line[end])); end++ {
		if line[end] == '\\' {
			end++
		}
	}
	end = min(end, len(line))
	if value = strings.TrimLeft(line[end:], blanks); strings.HasPrefix(value, "=") || strings.HasPrefix(value, ":") {
		value = value[1:]
	}
	if name, err = unescape(line[:end]); err != nil {
		return "", "", err
	}
	value, err = unescape(value)
	return name, value, err
}

func unescape(text string) (string, error) {
	var units []uint16
	for runes := []rune(text); len(runes) > 0; runes = runes[1:] {
		r := runes[0]
		if r == '\\' && len(runes) > 1 {
			runes = runes[1:]
			if r = runes[0]; r == 'u' {
				unit, err := strconv.ParseUint(string(runes[1:min(5, len(runes))]), 16, 16)
				if err != nil || len(runes) < 5 {
					return "", errors.New(`\u needs four hexadecimal digits; write \\ for a backslash`)
				}
				units, runes = append(units, uint16(unit)), runes[4:]
				continue
			}
			if at := strings.IndexRune("tnrf", r); at >= 0 {
				r = rune("\t\n\r\f"[at])
			}
		}
		units = utf16.AppendRune(units, r)
	}
	return string(utf16.Decode(units)), nil
}
