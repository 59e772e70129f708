package patch

import (
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/ordeal-harness/ordeal/internal/util/properties"
)

// Files reads each file once, and keeps edits to it in memory. So a pipe can be read twice, and a patch is against
// the content that was judged. The zero value is ready for use.
type Files struct {
	// Both are by real path, since one file may be named in several ways.
	read   map[string][]byte
	edited map[string]*file
}

// Unedited returns the files as they were read.
func (s *Files) Unedited() *Files { return &Files{read: maps.Clone(s.read)} }

// Read returns a file's properties, after the edits so far.
func (s *Files) Read(path string) ([]properties.Property, error) {
	content, err := s.content(path)
	if err != nil {
		return nil, err
	}
	return properties.Parse(path, content)
}

func (s *Files) content(path string) ([]byte, error) {
	key := realPath(path)
	if f, found := s.edited[key]; found {
		return f.content(), nil
	}
	if content, found := s.read[key]; found {
		return content, nil
	}
	content, err := properties.Content(path)
	if err != nil {
		return nil, err
	}
	if s.read == nil {
		s.read = map[string][]byte{}
	}
	s.read[key] = content
	return content, nil
}

// Apply makes edits, each in its File. Their lines are those that Read gives now. After an error, which quotes
// nothing of a file's content, the files are of no further use.
func (s *Files) Apply(edits []Edit) error {
	if s.edited == nil {
		s.edited = map[string]*file{}
	}
	byFile := map[string][]Edit{}
	for _, e := range edits {
		key := realPath(e.File)
		byFile[key] = append(byFile[key], e)
		if s.edited[key] == nil {
			content, err := s.content(e.File)
			if err != nil {
				return err
			}
			s.edited[key] = newFile(e.File, content)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(byFile)) {
		if err := s.edited[key].apply(byFile[key]); err != nil {
			return err
		}
	}
	return nil
}

// realPath returns an absolute path with no symbolic link, which Git would not follow. A pipe may have none.
func realPath(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		path = resolved
	}
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(Workdir(), path)
}

// Workdir returns the working directory as a Patch's Dir would have it.
func Workdir() string {
	dir, _ := os.Getwd() // If it is gone, no relative path can be read either.
	dir, _ = filepath.EvalSymlinks(dir)
	return dir
}
