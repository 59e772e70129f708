package image

import (
	"archive/tar"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/docker/docker/api/types/image"

	"github.com/ordeal-harness/ordeal/internal/util/dockerapi"
)

// rootfs writes an image's only layer. After an error it does nothing more, and keeps the error.
type rootfs struct {
	tar  *tar.Writer
	seen map[string]bool
	err  error
}

// load streams the layer that fill writes into the daemon, as the image called name.
func load(ctx context.Context, e *dockerapi.Engine, name string, changes []string, fill func(*rootfs)) error {
	r, w := io.Pipe()
	filled := make(chan struct{})
	go func() {
		defer close(filled)
		root := &rootfs{tar: tar.NewWriter(w), seen: map[string]bool{".": true}}
		fill(root)
		w.CloseWithError(errors.Join(root.err, root.tar.Close()))
	}()
	source := image.ImportSource{Source: r, SourceName: "-"}
	progress, err := e.ImageImport(ctx, source, name, image.ImportOptions{Changes: changes})
	if err == nil {
		err = dockerapi.Await(progress)
	}
	_ = r.Close()
	<-filled
	return err
}

// entry writes a header, after those of any missing parents. It says whether content may follow.
func (r *rootfs) entry(h *tar.Header) bool {
	h.Name = strings.TrimPrefix(path.Clean(h.Name), "/")
	if r.seen[h.Name] {
		return false
	}
	r.seen[h.Name] = true
	r.dir(path.Dir(h.Name), 0o755)
	if r.err == nil {
		r.err = r.tar.WriteHeader(h)
	}
	return r.err == nil
}

func (r *rootfs) dir(name string, mode int64) {
	r.entry(&tar.Header{Typeflag: tar.TypeDir, Name: name, Mode: mode})
}

func (r *rootfs) write(name string, mode int64, content []byte) {
	if r.entry(&tar.Header{Name: name, Mode: mode, Size: int64(len(content))}) {
		_, r.err = r.tar.Write(content)
	}
}

func (r *rootfs) text(name, content string) { r.write(name, 0o644, []byte(content)) }

// file copies a file of this machine, following links.
func (r *rootfs) file(name, source string) {
	in, err := os.Open(source)
	if err != nil {
		r.err = errors.Join(r.err, err)
		return
	}
	defer in.Close()
	info, err := in.Stat()
	r.err = errors.Join(r.err, err)
	if err == nil && r.entry(&tar.Header{Name: name, Mode: 0o755, Size: info.Size(), ModTime: info.ModTime()}) {
		_, r.err = io.Copy(r.tar, in)
	}
}

func (r *rootfs) tree(name, source string) {
	err := fs.WalkDir(os.DirFS(source), ".", func(rel string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			r.file(path.Join(name, rel), filepath.Join(source, rel))
		}
		return err
	})
	r.err = errors.Join(r.err, err)
}
