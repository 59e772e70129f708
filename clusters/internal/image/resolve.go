package image

import (
	"context"
	"errors"
	"fmt"

	cerrdefs "github.com/containerd/errdefs"

	"github.com/ordeal-harness/ordeal/internal/util/dockerapi"
)

// cacheLabel marks an image that can be made again at any time.
const cacheLabel = "ordeal.cache"

// Image is an image that the daemon has.
type Image struct {
	Name, ID, Architecture string
}

// official is the name of the Apache project's image of a version.
func official(version string) string { return "apache/kafka:" + version }

// Local is the name of the image that Build makes.
func Local(version string) string { return "ordeal/kafka:" + version }

// Find returns the first of the named images that is present.
func Find(ctx context.Context, e *dockerapi.Engine, names ...string) (Image, bool, error) {
	for _, name := range names {
		found, err := e.ImageInspect(ctx, name)
		if err == nil {
			return Image{Name: name, ID: found.ID, Architecture: found.Architecture}, true, nil
		}
		if !cerrdefs.IsNotFound(err) {
			return Image{}, false, fmt.Errorf("look for image %s: %w", name, err)
		}
	}
	return Image{}, false, nil
}

// Candidates returns the names under which Resolve looks for an image. It pulls the first.
func Candidates(name, version string) []string {
	if name != "" {
		return []string{name}
	}
	return []string{official(version), Local(version)}
}

// Resolve returns the image called name, pulled if need be. Without a name it returns an image of
// the version: one that is present, else the official one pulled, else one that it builds.
func Resolve(ctx context.Context, e *dockerapi.Engine, name, version string, note func(string)) (Image, error) {
	names := Candidates(name, version)
	found, ok, err := Find(ctx, e, names...)
	if err == nil && !ok {
		found, err = obtain(ctx, e, name, version, note)
	}
	if err != nil {
		return Image{}, err
	}
	server, err := e.ServerVersion(ctx)
	if err == nil && found.Architecture != server.Arch {
		note(fmt.Sprintf("%s is for %s and the daemon for %s, so Kafka runs slowly if at all; "+
			"remove that image, and the next run pulls one for %[3]s if there is one",
			found.Name, found.Architecture, server.Arch))
	}
	return found, err
}

func obtain(ctx context.Context, e *dockerapi.Engine, name, version string, note func(string)) (Image, error) {
	names := Candidates(name, version)
	if err := e.Pull(ctx, names[0], note); err != nil {
		if name != "" || ctx.Err() != nil {
			return Image{}, err
		}
		if CanBuild() == nil { // else the error follows at once
			note(err.Error())
		}
		if buildErr := Build(ctx, e, version, note); buildErr != nil {
			return Image{}, errors.Join(err, buildErr, errors.New("--image takes a copy from another registry"))
		}
	}
	return mustFind(ctx, e, names...)
}

func mustFind(ctx context.Context, e *dockerapi.Engine, names ...string) (Image, error) {
	found, ok, err := Find(ctx, e, names...)
	if err == nil && !ok {
		err = fmt.Errorf("image %s vanished just after it was made", names[0])
	}
	return found, err
}
