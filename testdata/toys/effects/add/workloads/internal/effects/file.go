package effects

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/ordeal-harness/ordeal/internal/util/keyerr"
	"github.com/ordeal-harness/ordeal/workloads/internal/spec"
)

// fileKind is `file: NAME`: each line of that file is one effect. The file is in the folder for temporary files, and
// {{output}} makes its name one that no other run has.
func fileKind() kind {
	return kind{
		key: "file",
		validate: func(e spec.Effect, _ []spec.Effect) error {
			if !filepath.IsLocal(e.Source["file"]) {
				return keyerr.Errorf("file", "it is not a file's name: write one such as {{output}}.jsonl")
			}
			return nil
		},
		table: func(run Run, e spec.Effect) (Table, error) {
			name := spec.Fill(e.Source["file"], map[string]string{"output": run.Stage.Output})
			return fileTable(filepath.Join(os.TempDir(), name)), nil
		},
	}
}

type fileTable string

func (path fileTable) Read(context.Context) (lines []Effect, err error) {
	data, err := os.ReadFile(string(path))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, notYet{err}
	}
	for line := range bytes.Lines(data) {
		lines = append(lines, Effect{Body: line})
	}
	return lines, err
}

func (path fileTable) Close() error { return os.Remove(string(path)) }
