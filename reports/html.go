package reports

import (
	"embed"
	"html/template"
	"io"
	"strings"
	"time"
)

//go:embed templates
var templates embed.FS

// page is what the one layout shows: the answer on top, then the body, then what to do next.
//
// A kind of page is templates/KIND.html, which defines "answer" (what follows the heading), "facts" (pairs of dt and
// dd) and "body", all three for Body. It may have more files whose names begin with KIND, and add rules to the shared
// stylesheet by defining "style" in one of them.
type page struct {
	// Kind is "run", "suite", "hunt", "audit", "scan" or "compare".
	Kind string
	// Badge stands before Heading. With no Word, its sign stands alone.
	Badge   badge
	Heading string
	// Part says what larger thing this is part of, if any, and Whole leads to that.
	Part  string
	Whole link
	// Date and Seed are empty where they are not known.
	Date, Seed string
	Body       any
	Files      []link
	Next       []nextStep
}

// nextStep is something to do. Why is a whole sentence, and Command, which may be empty, is one line for a shell.
type nextStep struct{ Why, Command string }

// dated returns "" for the zero time. It uses UTC, so that a page reads the same wherever it is written.
func dated(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.UTC().Format("2 January 2006, 15:04 MST")
}

// write parses its templates on each call, so that commands that write no page pay nothing.
func (p page) write(w io.Writer) error {
	functions := template.FuncMap{"number": number[int], "number64": number[int64]}
	t, err := template.New("layout.html").Funcs(functions).ParseFS(templates,
		"templates/layout.html", "templates/shared.html", "templates/style.css", "templates/"+p.Kind+"*")
	if err != nil {
		return err
	}
	var text strings.Builder
	if err := t.Execute(&text, p); err != nil {
		return err
	}
	// What could hide text or reorder a line is spelled out, wherever it came from.
	lines := escapeAll(strings.Split(strings.ReplaceAll(text.String(), "\t", "    "), "\n"))
	_, err = io.WriteString(w, strings.Join(lines, "\n"))
	return err
}
