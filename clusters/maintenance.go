package clusters

import (
	"context"
	"errors"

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
