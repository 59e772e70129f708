package clusters

import (
	"context"
	"errors"
	"fmt"

	"github.com/ordeal-harness/ordeal/clusters/internal/image"
	"github.com/ordeal-harness/ordeal/internal/util/dockerapi"
	"github.com/ordeal-harness/ordeal/internal/util/leftovers"
)

// BuildImage makes an image of a Kafka version from Maven Central's jars and this machine's JDK,
// prepares it for quick starts, and returns its name. One that exists is kept, unless again is set.
func BuildImage(ctx context.Context, version string, again bool, note func(string)) (string, error) {
	e, err := dockerapi.Connect(ctx)
	if err != nil {
		return "", err
	}
	defer e.Close()
	name := image.Local(version)
	built, found, err := image.Find(ctx, e, name)
	if err == nil && (again || !found) {
		err = image.Build(ctx, e, version, note)
		if err == nil {
			built, _, err = image.Find(ctx, e, name)
		}
	}
	if err != nil {
		return "", err
	}
	warmImage(ctx, e, Host{Kind: Docker, Kafka: version}, built, note)
	return name, ctx.Err()
}

// Cleaned counts what Clean removed, and the runs that it left alone.
type Cleaned struct {
	Containers int `json:"containers"`
	Networks   int `json:"networks"`
	Volumes    int `json:"volumes"`
	Images     int `json:"images"`
	LiveRuns   int `json:"live_runs"`
}

// Clean removes what dead runs left in Docker. With all it removes what live runs own too, and with
// cache all that only makes a start quicker.
func Clean(ctx context.Context, all, cache bool) (Cleaned, error) {
	e, err := dockerapi.Connect(ctx)
	if err != nil {
		return Cleaned{}, err
	}
	defer e.Close()
	swept, err := e.Clean(ctx, all, true)
	cleaned := Cleaned{
		Containers: swept.Containers, Networks: swept.Networks, Volumes: swept.Volumes, LiveRuns: swept.LiveRuns,
	}
	if err != nil || !cache {
		return cleaned, err
	}
	cleaned.Images, err = image.RemoveCached(ctx, e)
	return cleaned, errors.Join(err, leftovers.EmptyCache())
}

// Finding is one thing that Diagnose looked at.
type Finding struct {
	Name   string `json:"name"`
	OK     bool   `json:"ok"`
	Detail string `json:"detail"`
}

func newFinding(name, detail string, err error) Finding {
	if err != nil {
		return Finding{Name: name, Detail: err.Error()}
	}
	return Finding{Name: name, OK: true, Detail: detail}
}

// Diagnose says whether this machine can run the default cluster in Docker, with the host's Kafka or Image.
// It changes nothing.
func Diagnose(ctx context.Context, h Host) []Finding {
	e, err := dockerapi.Connect(ctx)
	if err != nil {
		return []Finding{newFinding("docker", "", err)}
	}
	defer e.Close()
	server, err := e.ServerVersion(ctx)
	if err == nil && server.Os != "linux" {
		err = fmt.Errorf("the daemon runs %s containers; switch it to Linux ones", server.Os)
	}
	h.Kind = Docker
	return []Finding{
		newFinding("docker", fmt.Sprintf("Engine %s, API %s", server.Version, e.ClientVersion()), err),
		newFinding("memory", "enough for one controller and three brokers", e.CheckMemory(ctx, 4)),
		diagnoseImage(ctx, e, h.For(Spec{})),
		diagnoseAgent(ctx, e),
	}
}

func diagnoseImage(ctx context.Context, e *dockerapi.Engine, h Host) Finding {
	names := image.Candidates(h.Image, h.Kafka)
	present, found, err := image.Find(ctx, e, names...)
	if found || err != nil {
		return newFinding("image", present.Name+" is present", err)
	}
	detail := "the first run pulls " + names[0]
	if h.Image != "" {
		return newFinding("image", detail, nil)
	}
	if err := image.CanBuild(); err != nil {
		return newFinding("image", detail+"; none could be built instead: "+err.Error(), nil)
	}
	return newFinding("image", detail+", or builds "+image.Local(h.Kafka)+" if that fails", nil)
}

func diagnoseAgent(ctx context.Context, e *dockerapi.Engine) Finding {
	program, found, err := image.FindAgent(ctx, e)
	switch {
	case found.ID != "" || err != nil:
		return newFinding("agent", found.Name+" is present", err)
	case program.Prebuilt():
		return newFinding("agent", "built into this Ordeal", nil)
	}
	return newFinding("agent", "the first run compiles it with Go", program.Check())
}
