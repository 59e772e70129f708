package main

import (
	"errors"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/ordeal-harness/ordeal/clusters/internal/agent/protocol"
)

// fillerName is the file that takes up the rest of a full disk.
const fillerName = "filler"

// disk reaches the run's volume.
type disk struct {
	root string

	mu sync.Mutex
	// flushed holds the size of each segment when its broker last started, since recovery flushes a log.
	flushed map[string]int64
}

func newDisk(root string) *disk { return &disk{root: root, flushed: map[string]int64{}} }

func (d *disk) write(files protocol.Files) error {
	for name, content := range files {
		path := filepath.Join(d.root, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			return err
		}
		if err := os.WriteFile(path, content, 0o666); err != nil {
			return err
		}
		for ; len(path) > len(d.root); path = filepath.Dir(path) {
			if err := os.Chmod(path, 0o777); err != nil {
				return err
			}
		}
	}
	return nil
}

func (d *disk) read(dir string) (protocol.Files, error) {
	files := protocol.Files{}
	tree := os.DirFS(filepath.Join(d.root, dir))
	err := fs.WalkDir(tree, ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			files[path], err = fs.ReadFile(tree, path)
		}
		return err
	})
	return files, err
}

// list passes over what vanishes meanwhile.
func (d *disk) list(dir string) (map[string]protocol.FileInfo, error) {
	files := map[string]protocol.FileInfo{}
	err := fs.WalkDir(os.DirFS(filepath.Join(d.root, dir)), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			var info fs.FileInfo
			if info, err = entry.Info(); err == nil {
				files[path] = protocol.FileInfo{Size: info.Size(), Modified: info.ModTime().UnixNano()}
			}
		}
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		return err
	})
	return files, err
}

func (d *disk) readAt(part protocol.FilePart) ([]byte, error) {
	file, err := os.Open(filepath.Join(d.root, part.Path))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.NewSectionReader(file, part.Offset, part.Size))
}

// segments returns the bytes of records in every segment of a log folder, by path. A preallocated
// segment's file is longer.
func (d *disk) segments(dir string) (map[string]int64, error) {
	paths, err := filepath.Glob(filepath.Join(d.root, dir, "*", "*.log"))
	sizes := map[string]int64{}
	for _, path := range paths {
		size, readErr := bytesBelow(path, math.MaxInt64)
		err = errors.Join(err, readErr)
		if readErr == nil {
			sizes[path] = size
		}
	}
	return sizes, err
}

func (d *disk) markFlushed(dir string) error {
	sizes, err := d.segments(dir)
	d.mu.Lock()
	defer d.mu.Unlock()
	d.flushed = sizes
	return err
}

func (d *disk) wipe(dir string) (bytes int64, err error) {
	sizes, err := d.segments(dir)
	if err != nil {
		return 0, err
	}
	for path, size := range sizes {
		if !strings.Contains(path, metadataTopic) {
			bytes += size
		}
	}
	return bytes, os.RemoveAll(filepath.Join(d.root, dir))
}
