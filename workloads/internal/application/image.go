package application

import (
	"context"
	"io"

	"github.com/ordeal-harness/ordeal/internal/util/dockerapi"
)

// startImage runs one instance in a container of the image. An empty argv leaves the image's own command.
func (in *Instances) startImage(ctx context.Context, argv, variables []string, log io.Writer) (process, error) {
	return dockerapi.StartContainer(ctx, in.spec.Image, argv, variables, log)
}
