package reports

import (
	"embed"
	"html/template"
	"io"

	"github.com/ordeal-harness/ordeal/checker"
)

//go:embed templates
var templates embed.FS

type runPage struct {
	runView
	// Plot is nil where there is nothing to plot.
	Plot  *figure
	Files []link
}

func writeRunPage(w io.Writer, r *checker.Result, files []link) error {
	plot, err := plotThroughput(r.Timeline, r.Faults)
	if err != nil {
		return err
	}
	return writePage(w, "run.html", runPage{viewRun(r), plot, files})
}

// writePage parses its templates on each call, so that commands that write no page pay nothing.
func writePage(w io.Writer, name string, data any) error {
	t, err := template.ParseFS(templates, "templates/"+name, "templates/shared.html", "templates/style.css")
	if err != nil {
		return err
	}
	return t.Execute(w, data)
}
