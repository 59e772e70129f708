package reports

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"slices"

	"github.com/ordeal-harness/ordeal/checker"
)

const (
	resultFile  = "result.json"
	reportFile  = "report.html"
	suiteFile   = "suite.json"
	junitFile   = "junit.xml"
	indexFile   = "index.html"
	summaryFile = "summary.md"
	huntFile    = "hunt.json"
	auditFile   = "audit.json"
)

// WriteRun writes result.json, r.Pages and report.html into dir, which must exist. The report links
// to the history, plan, scenario and logs that dir holds by then, so write those first.
//
// If dir already has one of the files, WriteRun writes none and its error matches [fs.ErrExist].
// A page's name must be a file's name with no folder.
func WriteRun(dir string, r *checker.Result) error { return writeRun(dir, r, createAll) }

// RewriteRun is WriteRun for a folder that has its reports, which it replaces. If one of the files
// is not Ordeal's, it writes none and its error matches [fs.ErrExist].
func RewriteRun(dir string, r *checker.Result) error { return writeRun(dir, r, replaceAll) }

// RewriteRunPage is RewriteRun without result.json, which only a run that came to its end may have.
func RewriteRunPage(dir string, r *checker.Result) error {
	return writeRun(dir, r, func(dir string, files []file) error { return replaceAll(dir, files[1:]) })
}

func writeRun(dir string, r *checker.Result, store func(string, []file) error) error {
	files := []file{{resultFile, func(w io.Writer) error { return WriteJSON(w, r) }}}
	for _, name := range slices.Sorted(maps.Keys(r.Pages)) {
		if !filepath.IsLocal(name) || filepath.Base(name) != name || name == resultFile || name == reportFile {
			return fmt.Errorf("write reports in %s: %q cannot be the file name of a page", dir, name)
		}
		files = append(files, file{name, func(w io.Writer) error {
			_, err := w.Write(r.Pages[name])
			return err
		}})
	}
	return store(dir, append(files, file{reportFile, func(w io.Writer) error {
		return writeRunPage(w, r, runFiles(dir), readPlan(dir, r), partInAudit(dir))
	}}))
}

// WriteSuite writes suite.json, junit.xml, summary.md and index.html into dir, which must exist. The index
// links to the runs' reports that exist by then, so write those first.
//
// If dir already has one of the files, WriteSuite writes none and its error matches [fs.ErrExist].
func WriteSuite(dir string, s Suite) error { return createAll(dir, suiteFiles(dir, s)) }

// RewriteSuite is WriteSuite for a folder that may have its reports, which it replaces as
// RewriteRun does. It keeps a suite.json unless told otherwise, since that is a record and not only a report.
func RewriteSuite(dir string, s Suite, record bool) error {
	files := suiteFiles(dir, s)
	if !record {
		files = files[1:]
	}
	return replaceAll(dir, files)
}

func suiteFiles(dir string, s Suite) []file {
	v := viewSuite(s, linksFrom(dir))
	return []file{
		{suiteFile, func(w io.Writer) error { return WriteSuiteJSON(w, s) }},
		{junitFile, func(w io.Writer) error { return writeJUnit(w, v) }},
		{indexFile, func(w io.Writer) error { return suitePage(dir, s, v).write(w) }},
		{summaryFile, func(w io.Writer) error { return writeMarkdown(w, v) }},
	}
}

type file struct {
	name  string
	write func(io.Writer) error
}

// createAll looks before it writes, or an old result.json could gain a new report.html that
// contradicts it.
func createAll(dir string, files []file) error {
	for _, f := range files {
		path := filepath.Join(dir, f.name)
		if _, err := os.Lstat(path); err == nil {
			return fmt.Errorf("write %s: %w; choose another folder", path, fs.ErrExist)
		}
	}
	for _, f := range files {
		if err := create(filepath.Join(dir, f.name), f.write); err != nil {
			return fmt.Errorf("write %s: %w", f.name, err)
		}
	}
	return nil
}

// replaceAll swaps each file atomically, so that a reader or a crash never sees half of one. It swaps
// none until all are written, so that a full disk leaves the old ones, which agree with each other.
func replaceAll(dir string, files []file) error {
	for _, f := range files {
		if err := mayReplace(dir, f.name); err != nil {
			return err
		}
	}
	draft := filepath.Join(dir, ".draft-"+rand.Text()+"-")
	for _, f := range files {
		defer os.Remove(draft + f.name)
		if err := create(draft+f.name, f.write); err != nil {
			return fmt.Errorf("write %s: %w", f.name, err)
		}
	}
	for _, f := range files {
		if err := os.Rename(draft+f.name, filepath.Join(dir, f.name)); err != nil {
			return fmt.Errorf("write %s: %w", f.name, err)
		}
	}
	return nil
}

// create leaves no half-written file behind when it fails.
func create(path string, write func(io.Writer) error) error {
	var content bytes.Buffer
	if err := write(&content); err != nil {
		return err
	}
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_, err = content.WriteTo(f)
	if err = errors.Join(err, f.Close()); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	return nil
}

type link struct{ Name, Href string }

// runFiles lists the files of a run folder that are worth a link.
func runFiles(dir string) []link {
	var links []link
	patterns := []string{resultFile, "scenario.yaml", "plan.json", "history*", "porcupine-*.html", "logs/*.log"}
	for _, pattern := range patterns {
		// Glob fails only on a malformed pattern. Going through DirFS keeps dir out of the pattern.
		names, _ := fs.Glob(os.DirFS(dir), pattern)
		for _, name := range names {
			links = append(links, link{escape(name), href(name)})
		}
	}
	return links
}

// href links to a relative path. The leading "./" keeps a name with a colon from being a scheme.
func href(path string) string {
	return (&url.URL{Path: "./" + filepath.ToSlash(path)}).EscapedPath()
}
