package leftovers

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
)

const (
	ownerFile = ".owner"
	// noteFile holds what a scratch folder's owner made elsewhere.
	noteFile = "note"
)

// Cache returns the folder for what a run can reuse.
func Cache() (string, error) {
	dir, err := os.UserCacheDir()
	if err != nil {
		return "", errors.New("there is no cache folder; set XDG_CACHE_HOME or HOME")
	}
	return filepath.Join(dir, "ordeal"), nil
}

// Scratch makes a folder in the cache. Its maker removes it, or Sweep does after the maker's death.
func Scratch() (string, error) {
	cache, err := Cache()
	if err == nil {
		err = os.MkdirAll(filepath.Join(cache, "scratch"), 0o755)
	}
	if err != nil {
		return "", err
	}
	dir, err := os.MkdirTemp(filepath.Join(cache, "scratch"), "")
	if err != nil {
		return "", err
	}
	self, _ := json.Marshal(Self()) // it has only strings
	return dir, os.WriteFile(filepath.Join(dir, ownerFile), self, 0o644)
}

// Note makes a scratch folder that stands for something elsewhere, which text describes.
func Note(text string) (forget func(), err error) {
	dir, err := Scratch()
	if err != nil {
		return func() {}, err
	}
	return func() { _ = os.RemoveAll(dir) }, os.WriteFile(filepath.Join(dir, noteFile), []byte(text), 0o644)
}

// Sweep removes the scratch folders of dead processes. One with a note stays unless cleanUp, which
// may be nil, has removed what the note stands for. Sweep counts those that stay.
func Sweep(cleanUp func(note string) bool) (kept int) {
	cache, err := Cache()
	if err != nil {
		return 0
	}
	entries, _ := os.ReadDir(filepath.Join(cache, "scratch"))
	for _, entry := range entries {
		dir := filepath.Join(cache, "scratch", entry.Name())
		if !orphaned(dir) {
			continue
		}
		note, _ := os.ReadFile(filepath.Join(dir, noteFile))
		if len(note) > 0 && (cleanUp == nil || !cleanUp(string(note))) {
			kept++
			continue
		}
		_ = os.RemoveAll(dir) // the next sweep tries again
	}
	return kept
}

// orphaned reports whether the process that made a scratch folder has certainly ended.
func orphaned(dir string) bool {
	var maker Process
	text, err := os.ReadFile(filepath.Join(dir, ownerFile))
	return err == nil && json.Unmarshal(text, &maker) == nil && maker.Gone()
}

// EmptyCache removes all of the cache but the scratch folders.
func EmptyCache() error {
	cache, err := Cache()
	if err != nil {
		return nil // there is none
	}
	entries, _ := os.ReadDir(cache)
	for _, entry := range entries {
		if entry.Name() != "scratch" {
			err = errors.Join(err, os.RemoveAll(filepath.Join(cache, entry.Name())))
		}
	}
	return err
}
