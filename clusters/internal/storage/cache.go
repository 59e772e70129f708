package storage

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"os"
	"path/filepath"

	"github.com/ordeal-harness/ordeal/clusters/internal/agent/protocol"
)

// loadCached returns nil for a file that is missing or damaged.
func loadCached(path string) protocol.Files {
	content, err := os.ReadFile(path)
	if err != nil || len(content) < sha256.Size {
		return nil
	}
	var files protocol.Files
	sum := sha256.Sum256(content[sha256.Size:])
	if !bytes.Equal(sum[:], content[:sha256.Size]) || json.Unmarshal(content[sha256.Size:], &files) != nil {
		return nil
	}
	return files
}

// storeCached needs no lock or rename: a torn file fails its checksum.
func storeCached(path string, files protocol.Files) error {
	content, err := json.Marshal(files)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	sum := sha256.Sum256(content)
	return os.WriteFile(path, append(sum[:], content...), 0o644)
}
