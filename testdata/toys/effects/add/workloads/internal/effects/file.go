package effects

import (
	"bytes"
	"context"
	"errors"
	"io"
	"math"
	"os"
	"path/filepath"
	"sync/atomic"
	"time"

	"github.com/ordeal-harness/ordeal/internal/util/wait"
)

// fileKind is `file: NAME`: each line that the program appends to that file, in the run's folder, is one effect.
func fileKind() kind {
	return kind{
		key: "file",
		validate: func(name string) error {
			if !filepath.IsLocal(name) {
				return errors.New("it is not a file's name: write one such as effects.jsonl")
			}
			return nil
		},
		open: func(run Run, name string) (Source, error) {
			path, err := filepath.Abs(filepath.Join(run.Env.Dir, name))
			if err != nil {
				return nil, err
			}
			// The file must be new, so that no earlier line counts as an effect.
			file, err := os.OpenFile(path, os.O_RDONLY|os.O_CREATE|os.O_EXCL, 0o666)
			return &fileSource{file: file}, err
		},
	}
}

type fileSource struct {
	file *os.File
	// reported counts the bytes of the lines that have been reported.
	reported atomic.Int64
}

func (s *fileSource) Address() string { return s.file.Name() }

func (s *fileSource) Follow(ctx context.Context, report func(Effect)) error {
	defer s.file.Close()
	for wait.For(ctx, 10*time.Millisecond) {
		added, err := io.ReadAll(io.NewSectionReader(s.file, s.reported.Load(), math.MaxInt32))
		if err != nil {
			return err
		}
		for line := range bytes.Lines(added) {
			if bytes.HasSuffix(line, []byte("\n")) { // otherwise it is still being written
				report(Effect{Body: line})
				s.reported.Add(int64(len(line)))
			}
		}
	}
	return nil
}

func (s *fileSource) CheckCaughtUp(context.Context) error {
	info, err := s.file.Stat()
	if err == nil && info.Size() != s.reported.Load() {
		return errors.New("the file has lines that are not read yet")
	}
	return err
}
