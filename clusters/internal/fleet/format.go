package fleet

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/ordeal-harness/ordeal/clusters/internal/agent"
	"github.com/ordeal-harness/ordeal/clusters/internal/image"
	"github.com/ordeal-harness/ordeal/internal/util/owner"
)

// bootstrapFiles returns what formatting puts in a controller's log folder, but for meta.properties.
// That depends only on the image and the feature levels, so it is cached: the tool takes a JVM start.
func (f *Fleet) bootstrapFiles(ctx context.Context) (agent.Files, error) {
	var features []string
	for _, name := range slices.Sorted(maps.Keys(f.config.Features)) {
		features = append(features, fmt.Sprintf("--feature=%s=%d", name, f.config.Features[name]))
	}
	// These two settings let the tool choose levels that are otherwise hidden.
	key := fmt.Sprint(f.config.Image.ID, features, f.config.Settings["unstable.feature.versions.enable"], f.config.Settings["unstable.api.versions.enable"])
	dir, noCache := owner.Cache()
	path := filepath.Join(dir, fmt.Sprintf("format-%x", sha256.Sum256([]byte(key))))
	if noCache == nil {
		if files := loadCached(path); files != nil {
			return files, nil
		}
	}
	files, err := f.format(ctx, features)
	if err != nil {
		return nil, fmt.Errorf("format the controller's storage: %w", err)
	}
	if noCache == nil {
		if err := storeCached(path, files); err != nil {
			f.config.Note("the formatted storage cannot be cached, which costs time only: " + err.Error())
		}
	}
	return files, nil
}

func (f *Fleet) format(ctx context.Context, features []string) (agent.Files, error) {
	n := f.nodes[f.config.Controllers[0]]
	settings := n.settings()
	settings["log.dirs"] = agent.Root + "/format/data"
	if err := n.call(ctx, "Write", agent.Files{"format/server.properties": properties(settings)}, nil); err != nil {
		return nil, err
	}
	id, err := n.createJava(ctx, "format", f.config.Image, f.labels, append([]string{
		"-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-cp", image.Classpath, "kafka.tools.StorageTool", "format",
		"--cluster-id=" + f.clusterID, "--config", agent.Root + "/format/server.properties",
	}, features...))
	if err != nil {
		return nil, err
	}
	if err := f.engine.Complete(ctx, id); err != nil {
		return nil, err
	}
	var files agent.Files
	if err := n.call(ctx, "Read", "format/data", &files); err != nil {
		return nil, err
	}
	delete(files, "meta.properties")
	return files, nil
}

// loadCached returns nil for a file that is missing or damaged.
func loadCached(path string) agent.Files {
	content, err := os.ReadFile(path)
	if err != nil || len(content) < sha256.Size {
		return nil
	}
	var files agent.Files
	sum := sha256.Sum256(content[sha256.Size:])
	if !bytes.Equal(sum[:], content[:sha256.Size]) || json.Unmarshal(content[sha256.Size:], &files) != nil {
		return nil
	}
	return files
}

// storeCached needs no lock or rename: a torn file fails its checksum.
func storeCached(path string, files agent.Files) error {
	content, err := json.Marshal(files)
	if err = errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o755)); err != nil {
		return err
	}
	sum := sha256.Sum256(content)
	return os.WriteFile(path, append(sum[:], content...), 0o644)
}
