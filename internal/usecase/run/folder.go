package run

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/ordeal-harness/ordeal/internal/usecase/exit"
)

// defaultRoot holds the folders that --out does not name.
const defaultRoot = "ordeal-runs"

// The files of a run folder.
const (
	planFile     = "plan.json"
	scenarioFile = "scenario.yaml"
	historyFile  = "history.ordeal"
	logsDir      = "logs"
)

// ReportPath returns the path of the HTML report in a run folder.
func ReportPath(dir string) string { return filepath.Join(dir, "report.html") }

// IndexPath returns the path of the page in a suite's, a hunt's or an audit's folder.
func IndexPath(dir string) string { return filepath.Join(dir, "index.html") }

// The names, as patterns, that each kind of folder gets.
const (
	ReportFiles = "result.json report.html porcupine-*.html"
	RunFiles    = ReportFiles + " plan.json scenario.yaml history* logs sink-*.db"
	SuiteFiles  = "suite.json junit.xml index.html summary.md"
)

// Folder returns a folder in which none of the names in files is taken: out, or a new one named
// after name if out is empty.
func Folder(out, name, files string) (string, error) {
	if out == "" {
		return NewFolder(defaultRoot, name+time.Now().Format("-20060102-150405"))
	}
	for pattern := range strings.FieldsSeq(files) {
		// Glob fails only on a malformed pattern.
		if taken, _ := fs.Glob(os.DirFS(out), pattern); len(taken) > 0 {
			return "", exit.Usage("%s already holds %s, and --out never overwrites; name another folder", out, taken[0])
		}
	}
	if err := os.MkdirAll(out, 0o777); err != nil {
		return "", exit.Usage("--out cannot be used: %w", err)
	}
	return out, nil
}

// NewFolder makes a folder in parent that did not exist, with a number after its name if need be.
func NewFolder(parent, name string) (string, error) {
	const failed = "make a run folder (--out chooses another place): %w"
	if err := os.MkdirAll(parent, 0o777); err != nil {
		return "", fmt.Errorf(failed, err)
	}
	dir := filepath.Join(parent, name)
	for n := 2; ; n++ {
		err := os.Mkdir(dir, 0o777)
		if err == nil {
			return dir, nil
		}
		if !errors.Is(err, fs.ErrExist) {
			return "", fmt.Errorf(failed, err)
		}
		dir = filepath.Join(parent, fmt.Sprintf("%s-%d", name, n))
	}
}
