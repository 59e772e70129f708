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
	Figures     []*figure
	Performance performanceView
	Files       []link
	Rerun       *rerunView
}

func writeRunPage(w io.Writer, r *checker.Result, files []link, again *rerunView) error {
	plots, err := figures(r.Timeline, r.Faults)
	if err != nil {
		return err
	}
	return writePage(w, "run.html", runPage{viewRun(r), plots, viewPerformance(r), files, again})
}

// writePage parses its templates on each call, so that commands that write no page pay nothing.
func writePage(w io.Writer, name string, data any) error {
	t, err := template.ParseFS(templates, "templates/"+name, "templates/shared.html", "templates/style.css")
	if err != nil {
		return err
	}
	return t.Execute(w, data)
}
