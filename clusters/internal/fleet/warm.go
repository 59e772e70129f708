package fleet

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ordeal-harness/ordeal/clusters/internal/agent"
	"github.com/ordeal-harness/ordeal/clusters/internal/image"
	"github.com/ordeal-harness/ordeal/internal/util/dockerapi"
)

// Warm makes the warm image of a fleet in Training that has done some work:
// the fleet's image, plus an archive of those classes, parsed and verified. It halts the nodes.
func (f *Fleet) Warm(ctx context.Context) (image.Image, error) {
	for _, n := range f.nodes {
		if _, _, err := n.Halt(ctx, false); err != nil {
			return image.Image{}, err
		}
	}
	n := f.nodes[f.config.Controllers[0]]
	var lists agent.Files
	if err := n.call(ctx, "Read", "classes", &lists); err != nil {
		return image.Image{}, err
	}
	if err := n.call(ctx, "Write", agent.Files{"classes/all": mergeClassLists(lists)}, nil); err != nil {
		return image.Image{}, err
	}
	id, err := n.createJava(ctx, "archive", f.config.Image, f.labels, append(tuning(f.config.Image), "-Xshare:dump", "-Xlog:disable",
		"-XX:SharedClassListFile="+agent.Root+"/classes/all", "-XX:SharedArchiveFile="+archive, "-cp", image.Classpath))
	if err != nil {
		return image.Image{}, err
	}
	if err := f.engine.Complete(ctx, id); err != nil {
		return image.Image{}, fmt.Errorf("write the class-data archive: %w", err)
	}
	ctx, cancel := dockerapi.Finishing(ctx)
	defer cancel()
	warm, err := image.CommitWarm(ctx, f.engine, id, WarmName(f.config.Image))
	return warm, errors.Join(err, ctx.Err())
}

// mergeClassLists joins the lists of several JVMs. It drops the ids, which clash between lists, the
// classes of custom loaders, which need those ids, and a last line that a kill cut short.
func mergeClassLists(lists agent.Files) []byte {
	var merged []byte
	seen := map[string]bool{}
	for _, name := range slices.Sorted(maps.Keys(lists)) {
		for line := range strings.Lines(string(lists[name])) {
			line, whole := strings.CutSuffix(line, "\n")
			if !whole || strings.Contains(line, " source: ") {
				continue
			}
			if line, _, _ = strings.Cut(line, " id: "); !seen[line] {
				seen[line] = true
				merged = append(merged, line+"\n"...)
			}
		}
	}
	return merged
}
