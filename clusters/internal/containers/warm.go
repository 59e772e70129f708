package containers

import (
	"context"
	"errors"
	"strings"

	"github.com/ordeal-harness/ordeal/clusters/internal/image"
	"github.com/ordeal-harness/ordeal/clusters/internal/jvm"
	"github.com/ordeal-harness/ordeal/clusters/internal/nodes"
	"github.com/ordeal-harness/ordeal/internal/util/dockerapi"
)

// WarmName is the name of the warm image of base.
func WarmName(base image.Image) string {
	return image.WarmName(base, strings.Join(jvm.Flags(base.Architecture), " "))
}

// Warm halts a cluster in Training that has done some work, and makes the warm image: base, which it runs,
// plus an archive of the classes that its nodes loaded.
func Warm(ctx context.Context, c *nodes.Cluster, base image.Image) (image.Image, error) {
	writer, err := c.WriteArchive(ctx)
	if err != nil {
		return image.Image{}, err
	}
	ctx, cancel := dockerapi.Finishing(ctx)
	defer cancel()
	written := writer.(program)
	warm, err := image.CommitWarm(ctx, written.engine, written.id, WarmName(base))
	return warm, errors.Join(err, ctx.Err())
}
