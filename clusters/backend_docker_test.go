package clusters

import (
	"archive/tar"
	"bytes"
	"context"
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/docker/docker/api/types/container"

	"github.com/ordeal-harness/ordeal/clusters/internal/containers"
	"github.com/ordeal-harness/ordeal/clusters/internal/image"
	"github.com/ordeal-harness/ordeal/clusters/internal/jvm"
	"github.com/ordeal-harness/ordeal/internal/util/dockerapi"
	"github.com/ordeal-harness/ordeal/internal/util/testenv"
)

// An archive that is cut short is damage that the JVM does not survive by itself.
func TestADamagedWarmImageCostsOnlyTime(t *testing.T) {
	ctx := t.Context()
	testenv.Require(t, "Docker", FindDocker(ctx))
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	e, err := dockerapi.Connect(ctx)
	must(err)
	t.Cleanup(func() { _ = e.Close() })
	var notes []string
	note := func(text string) { notes = append(notes, text) }
	h := Host{Kind: Docker}.For(Spec{})
	base, err := findImage(ctx, e, h, note)
	must(err)

	run, labels := dockerapi.NewRun()
	t.Cleanup(func() { must(e.RemoveRun(ctx, run)) })
	copyOf := func(from image.Image, name string, change func(id string)) image.Image {
		config := &container.Config{Image: from.ID, Cmd: []string{"java"}, Labels: labels}
		id, err := e.Create(ctx, "", config, &container.HostConfig{})
		must(err)
		change(id)
		made, err := image.CommitWarm(ctx, e, id, name)
		must(err)
		t.Cleanup(func() { image.Discard(context.WithoutCancel(ctx), e, name) })
		return made
	}
	// The test has a base of its own, so that the real warm image stays intact.
	own := copyOf(base, "ordeal/test:"+run, func(string) {})
	damaged := copyOf(warmImage(ctx, e, h, base, note), containers.WarmName(own), func(id string) {
		stream, _, err := e.CopyFromContainer(ctx, id, jvm.ArchivePath)
		must(err)
		var half bytes.Buffer
		in := tar.NewReader(stream)
		out := tar.NewWriter(&half)
		header, err := in.Next()
		must(err)
		header.Size /= 2
		must(out.WriteHeader(header))
		_, err = io.CopyN(out, in, header.Size)
		must(err)
		must(errors.Join(out.Close(), stream.Close())) // an open stream keeps the container locked
		must(e.CopyToContainer(ctx, id, "/tmp", &half, container.CopyToContainerOptions{}))
	})

	c, err := Start(ctx, Host{Kind: Docker, Image: own.Name}, Spec{Brokers: 1, Controllers: 1}, Options{Note: note})
	must(err)
	must(c.Close())
	// A JVM that does survive it runs without the archive, and then nothing needs to be thrown away.
	fellBack := strings.Contains(strings.Join(notes, "\n"), "without the cached image")
	if _, kept, err := image.Find(ctx, e, damaged.Name); err != nil || kept == fellBack {
		t.Errorf("the damaged image is kept: %v (%v), after %q", kept, err, notes)
	}
	t.Log(notes)
}
