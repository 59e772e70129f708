package kubernetes

import (
	"archive/zip"
	"bufio"
	"bytes"
	"compress/flate"
	"context"
	_ "embed" // for the class
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	"github.com/ordeal-harness/ordeal/clusters/internal/agent"
	"github.com/ordeal-harness/ordeal/internal/util/kubeapi"
)

// receiverClass is compiled beforehand, since an image has no compiler. .ci/java-classes makes it, and lint compares it
// with its source.
//
//go:embed receiver/Receiver.class
var receiverClass []byte

// sendTimeout leaves time to compile the agent, and for a slow uplink.
const sendTimeout = 10 * time.Minute

// programs are those that each pod of a Job is sent.
type programs struct {
	// ordeal returns Ordeal's own executable for an architecture. It is nil if the pods need none.
	ordeal func(architecture string) ([]byte, error)

	mu sync.Mutex
	// zips holds them by architecture.
	zips map[string][]byte
}

func (p *programs) zip(ctx context.Context, architecture string) (_ []byte, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if made := p.zips[architecture]; made != nil {
		return made, nil
	}
	files := map[string][]byte{}
	if files[agentFile], err = agent.For(architecture).Bytes(ctx); err == nil && p.ordeal != nil {
		files[ordealFile], err = p.ordeal(architecture)
	}
	if err != nil {
		return nil, err
	}
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	archive.RegisterCompressor(zip.Deflate, func(w io.Writer) (io.WriteCloser, error) {
		return flate.NewWriter(w, flate.BestSpeed) // every shard waits for this
	})
	for name, content := range files {
		file, _ := archive.Create(name) // a buffer does not fail
		_, _ = file.Write(content)
	}
	_ = archive.Close()
	if p.zips == nil {
		p.zips = map[string][]byte{}
	}
	p.zips[architecture] = packed.Bytes()
	return packed.Bytes(), nil
}

// send talks to a pod's receiver, and returns the pod's architecture, named as GOARCH does.
func (p *programs) send(ctx context.Context, stream kubeapi.StreamFunc, pod string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, sendTimeout)
	defer cancel()
	s := openStream(ctx, stream, kubeapi.Streams{Pod: pod, Container: receiverContainer})
	defer s.Close()
	_, _ = s.Write([]byte{0}) // if this fails, so does the read
	answer := bufio.NewReader(s)
	line, err := answer.ReadString('\n')
	if err != nil {
		return "", fmt.Errorf("attach to the pod %s: %s", pod, s.lastWords())
	}
	architecture := strings.NewReplacer("aarch64", "arm64", "x86_64", "amd64").Replace(strings.TrimSpace(line))
	packed, err := p.zip(ctx, architecture)
	if err != nil {
		return "", err
	}
	// The receiver exits before the zip's end, which breaks the stream. Its exit status says whether it got all.
	_, _ = s.Write(packed)
	_, _ = io.Copy(io.Discard, answer)
	return architecture, ctx.Err()
}
