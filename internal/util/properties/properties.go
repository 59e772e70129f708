package properties

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/ordeal-harness/ordeal/internal/util/usertext"
)

// MaxBytes is the largest file that is read.
const MaxBytes = 1 << 20

// Property is one setting. Name and Value have no space around them.
type Property struct {
	Name, Value string
	File        string
	// Line is where its key stands, and is 0 for a property that no line sets.
	Line int
	// Document counts the `---` lines before it.
	Document int
	Form     Form
	// Repeated says that it is the first property under a YAML key that its mapping already has.
	Repeated bool
	// AfterBOM says that a byte-order mark precedes it in a properties file. Java takes that for part of its name.
	AfterBOM bool
}

// Form is how a value is written.
type Form int

const (
	// Text is a value in a properties file, or a YAML string that says so.
	Text Form = iota
	// Unquoted is a YAML scalar that a loader may take for a number, a boolean or null.
	Unquoted
	// List is a YAML list of scalars, which the value has with commas between.
	List
)

// Errorf returns an error that begins with the property's place and name.
func (p Property) Errorf(format string, args ...any) error {
	return fmt.Errorf("%s: %s: %w", p.Place(), p.Name, fmt.Errorf(format, args...))
}

// Place returns FILE:LINE, or only the file if no line sets the property.
func (p Property) Place() string {
	if p.Line == 0 {
		return p.File
	}
	return fmt.Sprintf("%s:%d", p.File, p.Line)
}

var placeholder = regexp.MustCompile(`\$\{([^}:]{0,80})`)

// Resolved returns an error if the value has a ${PLACEHOLDER}, whose value only a deployment knows.
func (p Property) Resolved() error {
	if match := placeholder.FindStringSubmatch(p.Value); match != nil {
		return p.Errorf("it has the placeholder ${%s}, which has no value here; "+
			"set that in the environment as it is deployed, or write the value", match[1])
	}
	return nil
}

// Read returns a file's properties in the order in which they stand.
func Read(path string) ([]Property, error) {
	data, err := Content(path)
	if err != nil {
		return nil, err
	}
	return Parse(path, data)
}

// Content returns a file's bytes, up to the limit.
func Content(path string) ([]byte, error) {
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
	return data, nil
}

// Parse is Read for a file's content.
func Parse(path string, data []byte) ([]Property, error) {
	text := usertext.Decode(data)
	if strings.ContainsRune(text, 0) {
		return nil, fmt.Errorf("%s is not text in UTF-8, or in UTF-16 with a byte-order mark; save it as UTF-8", path)
	}
	parser, marked := parseJava, bytes.HasPrefix(data, []byte("\ufeff"))
	if IsYAML(path, text) {
		parser, marked = parseYAML, false
	}
	all, err := parser(text)
	if err != nil {
		return nil, fmt.Errorf("%s:%w", path, err)
	}
	for i := range all {
		p := &all[i]
		p.File, p.AfterBOM = path, marked && p.Line == 1
		p.Name = strings.TrimSpace(p.Name)
		p.Value = strings.TrimSpace(p.Value)
	}
	return all, nil
}

// frameworkYAML matches the start of a framework's keys in YAML.
var frameworkYAML = regexp.MustCompile(`(?im)^(spring(\.kafka)?|micronaut|quarkus|mp|kafka):[ \t]*(#.*)?$`)

// IsYAML goes by the file's name, and by its content if the name does not say.
func IsYAML(path, text string) bool {
	switch strings.ToLower(filepath.Ext(path)) {
	case ".yaml", ".yml", ".json":
		return true
	case ".properties":
		return false
	}
	return frameworkYAML.MatchString(text)
}
