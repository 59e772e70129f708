package history

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// Create starts a history in a new file, which appears with its header already written. It never
// overwrites: if path exists, the error matches fs.ErrExist. Closing the Writer syncs and closes
// the file.
func Create(path string, h Header) (*Writer, error) {
	if err := publishHeader(path, h); err != nil {
		if errors.Is(err, fs.ErrExist) {
			return nil, fmt.Errorf("create %s: %w; choose another path", path, fs.ErrExist)
		}
		return nil, fmt.Errorf("create %s: %w", path, err)
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return nil, err
	}
	return startWriter(file, file), nil
}

func publishHeader(path string, h Header) error {
	draft := filepath.Join(filepath.Dir(path), ".draft-"+rand.Text())
	defer func() { _ = os.Remove(draft) }() // a leftover is hidden and harmless
	if err := createWithHeader(draft, h); err != nil {
		return err
	}
	// A link, unlike a rename, refuses to replace its target.
	err := os.Link(draft, path)
	if err == nil || errors.Is(err, fs.ErrExist) {
		return err
	}
	// Some file systems have no links. There the file is empty for a moment.
	return createWithHeader(path, h)
}

func createWithHeader(path string, h Header) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	return errors.Join(writeHeader(file, h), file.Close())
}
