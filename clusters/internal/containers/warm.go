package containers

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/ordeal-harness/ordeal/clusters/internal/agent/protocol"
	"github.com/ordeal-harness/ordeal/clusters/internal/image"
	"github.com/ordeal-harness/ordeal/clusters/internal/jvm"
	"github.com/ordeal-harness/ordeal/internal/util/dockerapi"
)

// classListDir holds the classes that each JVM in training has loaded.
const classListDir = "classes"

func (n *Node) classList() string { return classListDir + "/" + n.Name() }

// WarmName is the name of the warm image of base.
func WarmName(base image.Image) string {
	return image.WarmName(base, strings.Join(jvm.Flags(base.Architecture), " "))
}

// Warm halts a cluster in Training that has done some work, and makes the warm image: the cluster's image,
// plus an archive of the classes that its nodes loaded.
func (c *Cluster) Warm(ctx context.Context) (image.Image, error) {
	for _, n := range c.nodes {
		if _, _, err := n.Halt(ctx, false); err != nil {
			return image.Image{}, err
		}
	}
	n := c.firstController()
	lists, err := n.agent.Read(ctx, classListDir)
	if err != nil {
		return image.Image{}, err
	}
	const merged = classListDir + "/all"
	if err := n.agent.Write(ctx, protocol.Files{merged: jvm.MergeClassLists(lists)}); err != nil {
		return image.Image{}, err
	}
	id, err := n.runJava(ctx, "archive", jvm.ArchiveArguments(c.config.Image.Architecture, protocol.Root+"/"+merged))
	if err != nil {
		return image.Image{}, fmt.Errorf("write the class-data archive: %w", err)
	}
	ctx, cancel := dockerapi.Finishing(ctx)
	defer cancel()
	warm, err := image.CommitWarm(ctx, c.engine, id, WarmName(c.config.Image))
	return warm, errors.Join(err, ctx.Err())
}
