package fanout

import (
	"bytes"
	"errors"
	"io"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// mirror keeps a copy of a worker's folder, which has records at its top, such as suite.json, and runs below them. The
// copy may end at any moment, so a record in it never lists a run whose files are not there yet.
type mirror struct {
	from Worker
	dir  string
	// stamps holds those of the files that have been copied.
	stamps map[string]string
	// arrived is told of each run that has a result, once.
	arrived func(run string)
}

func newMirror(from Worker, dir string, arrived func(string)) *mirror {
	return &mirror{from: from, dir: dir, stamps: map[string]string{}, arrived: arrived}
}

// fetch copies what has changed. It leaves out the runs that are under way, unless it is the last.
func (m *mirror) fetch(last bool) error {
	before, err := m.from.List(outDir)
	if err != nil {
		return err
	}
	records := map[string]*bytes.Buffer{}
	for _, name := range m.changed(before) {
		if !strings.Contains(name, "/") {
			records[name] = &bytes.Buffer{}
			if err := m.from.Copy(path.Join(outDir, name), records[name]); err != nil {
				return err
			}
		}
	}
	if err := m.fetchRuns(last); err != nil {
		return err
	}
	for name, content := range records {
		err := m.store(name, before[name], func(to io.Writer) error {
			_, err := content.WriteTo(to)
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (m *mirror) fetchRuns(all bool) error {
	files, err := m.from.List(outDir)
	if err != nil {
		return err
	}
	_, isHunt := files["hunt.json"]
	for _, name := range m.changed(files) {
		run, rest, inRun := strings.Cut(name, "/")
		_, hasResult := files[run+"/result.json"]
		// A hunt removes or renames the folders that it works in.
		if !inRun || isHunt && strings.HasPrefix(run, "current") || !hasResult && !all {
			continue
		}
		_, again := m.stamps[name]
		err := m.store(name, files[name], func(to io.Writer) error { return m.from.Copy(path.Join(outDir, name), to) })
		if err != nil {
			return err
		}
		if rest == "result.json" && !again {
			m.arrived(run)
		}
	}
	return nil
}

// changed returns the files to copy, in order. Drafts are hidden files, and no name may lead out of the folder.
func (m *mirror) changed(files map[string]string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(files)), func(name string) bool {
		return m.stamps[name] == files[name] || strings.HasPrefix(path.Base(name), ".draft") || !filepath.IsLocal(name)
	})
}

// store replaces a file at once, so that a copy which breaks off leaves the last whole one.
func (m *mirror) store(name, stamp string, copyTo func(io.Writer) error) error {
	target := filepath.Join(m.dir, name)
	if err := os.MkdirAll(filepath.Dir(target), 0o777); err != nil {
		return err
	}
	draft, err := os.Create(filepath.Join(m.dir, ".draft"))
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	if err := errors.Join(copyTo(draft), draft.Close()); err != nil {
		return err
	}
	if err := os.Rename(draft.Name(), target); err != nil {
		return err
	}
	m.stamps[name] = stamp
	return nil
}
