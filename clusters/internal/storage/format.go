package storage

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/ordeal-harness/ordeal/clusters/internal/agent/protocol"
	"github.com/ordeal-harness/ordeal/clusters/internal/jvm"
	"github.com/ordeal-harness/ordeal/clusters/internal/nodeconfig"
	"github.com/ordeal-harness/ordeal/internal/util/leftovers"
)

const metaFile = "meta.properties"

// NewUUID returns an id as Kafka writes them. It never begins with a dash, which would read as a flag.
func NewUUID() string {
	var id [16]byte
	_, _ = rand.Read(id[:])
	id[0] &= 0x7f
	return base64.RawURLEncoding.EncodeToString(id[:])
}

// MetaFile returns the meta.properties of a node's new log folder.
func MetaFile(clusterID string, n nodeconfig.Node) protocol.Files {
	return protocol.Files{n.DataDir() + "/" + metaFile: nodeconfig.Encode(map[string]string{
		"version": "1", "cluster.id": clusterID, "node.id": fmt.Sprint(n.ID), "directory.id": NewUUID(),
	})}
}

// Disk reaches the files below protocol.Root, as a node's agent does.
type Disk interface {
	Write(ctx context.Context, files protocol.Files) error
	Read(ctx context.Context, dir string) (protocol.Files, error)
}

// Formatter runs Kafka's storage tool beside one controller.
type Formatter struct {
	// ImageID identifies the content of the image that Java runs.
	ImageID   string
	ClusterID string
	Features  map[string]int
	// Properties are the controller's.
	Properties map[string]string
	Disk       Disk
	// Java runs java to its end, where it sees Disk.
	Java func(ctx context.Context, arguments []string) error
	// Note is told if the cache cannot be written.
	Note func(string)
}

// BootstrapFiles returns what formatting puts in a controller's log folder besides meta.properties, by path
// from that folder.
func (f Formatter) BootstrapFiles(ctx context.Context) (protocol.Files, error) {
	dir, err := leftovers.Cache()
	if err != nil {
		return f.runTool(ctx)
	}
	path := filepath.Join(dir, f.cacheName())
	if files := loadCached(path); files != nil {
		return files, nil
	}
	files, err := f.runTool(ctx)
	if err != nil {
		return nil, err
	}
	if err := storeCached(path, files); err != nil {
		f.Note("the formatted storage cannot be cached, which costs time only: " + err.Error())
	}
	return files, nil
}

func (f Formatter) cacheName() string {
	// The two settings let the tool choose levels that are otherwise hidden.
	key := fmt.Sprint(f.ImageID, f.featureFlags(),
		f.Properties["unstable.feature.versions.enable"], f.Properties["unstable.api.versions.enable"])
	return fmt.Sprintf("format-%x", sha256.Sum256([]byte(key)))
}

func (f Formatter) featureFlags() []string {
	var flags []string
	for _, name := range slices.Sorted(maps.Keys(f.Features)) {
		flags = append(flags, fmt.Sprintf("--feature=%s=%d", name, f.Features[name]))
	}
	return flags
}

// runTool formats a spare folder, so that its files can go to every controller.
func (f Formatter) runTool(ctx context.Context) (protocol.Files, error) {
	const dataDir, configFile = "format/data", "format/server.properties"
	properties := map[string]string{}
	maps.Copy(properties, f.Properties)
	properties["log.dirs"] = protocol.Root + "/" + dataDir
	if err := f.Disk.Write(ctx, protocol.Files{configFile: nodeconfig.Encode(properties)}); err != nil {
		return nil, err
	}
	arguments := []string{
		"-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-cp", jvm.ClassPath, "kafka.tools.StorageTool", "format",
		"--cluster-id=" + f.ClusterID, "--config", protocol.Root + "/" + configFile,
	}
	if err := f.Java(ctx, append(arguments, f.featureFlags()...)); err != nil {
		return nil, err
	}
	files, err := f.Disk.Read(ctx, dataDir)
	delete(files, metaFile)
	return files, err
}
