package image

import (
	"context"
	"crypto/sha256"
	"debug/elf"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/ordeal-harness/ordeal/internal/util/dockerapi"
)

const (
	// AgentPath is the program in the agent's image.
	AgentPath       = "/agent"
	agentRepository = "ordeal/agent"
	agentLibraries  = "/agent-libs"
)

// Agent returns an image that holds this program, for Linux on the given architecture.
func Agent(ctx context.Context, e *dockerapi.Engine, architecture string) (Image, error) {
	program, err := linuxBuild(architecture)
	if err != nil {
		return Image{}, err
	}
	tag, err := identify(program)
	if err != nil {
		return Image{}, err
	}
	name := agentRepository + ":" + tag
	if found, ok, err := Find(ctx, e, name); ok || err != nil {
		return found, err
	}
	loader, libraries, err := dependencies(program)
	if err != nil {
		return Image{}, err
	}
	changes := []string{"ENV LD_LIBRARY_PATH=" + agentLibraries, "LABEL " + cacheLabel + "=agent"}
	err = load(ctx, e, name, changes, func(root *rootfs) {
		root.file(AgentPath, program)
		if loader != "" {
			root.file(loader, loader)
		}
		for soname, path := range libraries {
			root.file(agentLibraries+"/"+soname, path)
		}
	})
	if err != nil {
		return Image{}, fmt.Errorf("load the node agent's image: %w", err)
	}
	pruneAgents(ctx, e)
	return mustFind(ctx, e, name)
}

// CanMakeAgent says what this machine lacks for Agent, if anything.
func CanMakeAgent(architecture string) error {
	_, err := linuxBuild(architecture)
	return err
}

// linuxBuild finds a build of this program that a container can run. `go install` puts a build for
// another system in a folder named after that system, beside the native one.
func linuxBuild(architecture string) (string, error) {
	if runtime.GOOS == "linux" {
		return "/proc/self/exe", nil
	}
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	path := filepath.Join(filepath.Dir(self), "linux_"+architecture, "ordeal")
	if _, err := os.Stat(path); err != nil {
		return "", fmt.Errorf("the containers need a Linux build of Ordeal at %s: in the clone, run "+
			"`make build`, or `CGO_ENABLED=0 GOOS=linux GOARCH=%s go install ./cmd/ordeal`", path, architecture)
	}
	return path, nil
}

// identify names a build. Go's build id covers all of a program's content, and spares reading it.
func identify(program string) (string, error) {
	file, err := os.Open(program)
	if err != nil {
		return "", err
	}
	defer file.Close()
	var content io.Reader = file
	if parsed, err := elf.NewFile(file); err == nil {
		if id := parsed.Section(".note.go.buildid"); id != nil && id.Size > 64 {
			content = id.Open()
		}
	}
	sum := sha256.New()
	_, err = io.Copy(sum, content)
	return fmt.Sprintf("%x", sum.Sum(nil)[:8]), err
}

// dependencies returns the loader and the libraries, by name, of a build that is not static. A plain
// `go install` on a machine with a C compiler gives such a build. They are those of this process.
func dependencies(program string) (loader string, libraries map[string]string, err error) {
	parsed, err := elf.Open(program)
	if err != nil {
		return "", nil, fmt.Errorf("read %s: %w", program, err)
	}
	defer parsed.Close()
	for _, segment := range parsed.Progs {
		if segment.Type == elf.PT_INTERP {
			path, err := io.ReadAll(segment.Open())
			if err != nil {
				return "", nil, err
			}
			loader = strings.TrimRight(string(path), "\x00")
		}
	}
	if loader == "" {
		return "", nil, nil
	}
	maps, err := os.ReadFile("/proc/self/maps")
	if err != nil {
		return "", nil, errors.New("the Linux build of Ordeal must be static: build it with CGO_ENABLED=0")
	}
	libraries = map[string]string{}
	for line := range strings.Lines(string(maps)) {
		fields := strings.Fields(line)
		if len(fields) != 6 || !strings.HasPrefix(fields[2], "00000000") || !strings.Contains(fields[5], ".so") {
			continue
		}
		if library, err := elf.Open(fields[5]); err == nil {
			names, _ := library.DynString(elf.DT_SONAME)
			for _, name := range names {
				libraries[name] = fields[5]
			}
			_ = library.Close()
		}
	}
	return loader, libraries, nil
}
