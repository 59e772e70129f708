package image

import (
	"context"
	"fmt"

	"github.com/ordeal-harness/ordeal/clusters/internal/agent"
	"github.com/ordeal-harness/ordeal/internal/util/dockerapi"
)

// AgentPath is the program in the agent's image.
const AgentPath = "/agent"

// findAgent returns the agent's program for the daemon's machine, and its image. That has no ID if it is absent.
func findAgent(ctx context.Context, e *dockerapi.Engine) (agent.Executable, Image, error) {
	server, err := e.ServerVersion(ctx)
	if err != nil {
		return agent.Executable{}, Image{}, fmt.Errorf("ask the Docker daemon for its architecture: %w", err)
	}
	program := agent.For(server.Arch)
	tag, err := program.ID()
	if err != nil {
		return agent.Executable{}, Image{}, err
	}
	name := "ordeal/agent:" + tag
	found, _, err := Find(ctx, e, name)
	found.Name = name
	return program, found, err
}

// Agent returns an image that holds only the agent. It makes that image on first use.
func Agent(ctx context.Context, e *dockerapi.Engine, note func(string)) (Image, error) {
	var program agent.Executable
	var found Image
	err := e.Promptly(ctx, "look for the agent's image", func(ctx context.Context) (err error) {
		program, found, err = findAgent(ctx, e)
		return err
	})
	if err != nil || found.ID != "" {
		return found, err
	}
	if err := program.Check(); err != nil {
		return Image{}, err
	}
	if !program.Prebuilt() {
		note("compiling the node agent; this happens once")
	}
	content, err := program.Bytes(ctx)
	if err != nil {
		return Image{}, err
	}
	err = e.Promptly(ctx, "load the agent's image", func(ctx context.Context) error {
		changes := []string{"LABEL " + cacheLabel + "=agent"}
		err := load(ctx, e, found.Name, changes, func(root *rootfs) { root.write(AgentPath, 0o755, content) })
		if err != nil {
			return fmt.Errorf("load the node agent's image: %w", err)
		}
		pruneAgents(ctx, e)
		found, err = mustFind(ctx, e, found.Name)
		return err
	})
	return found, err
}
