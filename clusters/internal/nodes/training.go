package nodes

import (
	"context"
	"fmt"

	"github.com/ordeal-harness/ordeal/clusters/internal/agent/protocol"
	"github.com/ordeal-harness/ordeal/clusters/internal/jvm"
)

// classListDir holds the classes that each JVM in training has loaded.
const classListDir = "classes"

func (n *Node) classList() string { return classListDir + "/" + n.Name() }

// WriteArchive halts a cluster in Training, whose hosts share protocol.Root, and archives the classes that its nodes
// loaded. It returns the program that has written jvm.ArchivePath.
func (c *Cluster) WriteArchive(ctx context.Context) (Program, error) {
	for _, n := range c.nodes {
		if _, _, err := n.Halt(ctx, false); err != nil {
			return nil, err
		}
	}
	n := c.firstController()
	lists, err := n.agent.Read(ctx, classListDir)
	if err != nil {
		return nil, err
	}
	const merged = classListDir + "/all"
	if err := n.agent.Write(ctx, protocol.Files{merged: jvm.MergeClassLists(lists)}); err != nil {
		return nil, err
	}
	arguments := jvm.ArchiveArguments(c.config.Image.Architecture, protocol.Root+"/"+merged)
	writer, err := n.runJava(ctx, "archive", arguments)
	if err != nil {
		return nil, fmt.Errorf("write the class-data archive: %w", err)
	}
	return writer, nil
}
