package image

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/filters"
	"github.com/docker/docker/api/types/image"

	"github.com/ordeal-harness/ordeal/internal/util/dockerapi"
)

// keptAgents is how many builds keep their agent image, so that two in use do not evict each other.
const keptAgents = 4

// WarmName is the name of the image that adds a class-data archive to base. The archive is tied to
// the JVM, the jars and the JVM's flags, so the name changes with the base's content and the recipe.
func WarmName(base Image, recipe string) string {
	sum := sha256.Sum256([]byte(base.ID + recipe))
	return fmt.Sprintf("ordeal/warm:%x", sum[:8])
}

// CommitWarm saves a container, which has written an archive, as the image called name.
func CommitWarm(ctx context.Context, e *dockerapi.Engine, id, name string) (Image, error) {
	_, err := e.ContainerCommit(ctx, id, container.CommitOptions{
		Reference: name,
		// An image inherits its container's labels. Blanked, they tie it to no run.
		Config: &container.Config{Labels: dockerapi.Unowned(cacheLabel, "warm")},
	})
	if err != nil {
		return Image{}, err
	}
	return mustFind(ctx, e, name)
}

// Discard removes a cached image that did not work. Containers that use it keep it alive, unnamed.
func Discard(ctx context.Context, e *dockerapi.Engine, name string) {
	_, _ = e.ImageRemove(ctx, name, image.RemoveOptions{Force: true})
}

// RemoveCached removes every cached image that no container uses, and returns how many there were.
func RemoveCached(ctx context.Context, e *dockerapi.Engine) (removed int, err error) {
	images, err := cached(ctx, e, cacheLabel)
	for _, found := range images {
		_, removeErr := e.ImageRemove(ctx, found.ID, image.RemoveOptions{})
		err = errors.Join(err, removeErr)
		if removeErr == nil {
			removed++
		}
	}
	return removed, err
}

// pruneAgents keeps old agents from filling the disk. A run does not depend on it, so it ignores errors.
func pruneAgents(ctx context.Context, e *dockerapi.Engine) {
	images, _ := cached(ctx, e, cacheLabel+"=agent")
	slices.SortFunc(images, func(a, b image.Summary) int { return cmp.Compare(b.Created, a.Created) })
	for _, old := range images[min(keptAgents, len(images)):] {
		if time.Since(time.Unix(old.Created, 0)) > time.Hour {
			_, _ = e.ImageRemove(ctx, old.ID, image.RemoveOptions{})
		}
	}
}

func cached(ctx context.Context, e *dockerapi.Engine, label string) ([]image.Summary, error) {
	return e.ImageList(ctx, image.ListOptions{Filters: filters.NewArgs(filters.Arg("label", label))})
}
