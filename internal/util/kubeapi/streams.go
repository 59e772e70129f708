package kubeapi

import (
	"context"
	"io"
	"net/http"
	"net/url"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/remotecommand"
	"k8s.io/streaming/pkg/httpstream"
)

// Streams are the standard streams of a command in a container.
type Streams struct {
	Pod, Container string
	// Command is nil for the container's own first process.
	Command        []string
	Stdin          io.Reader
	Stdout, Stderr io.Writer
}

// StreamFunc carries the streams until the command or ctx ends.
type StreamFunc func(ctx context.Context, s Streams) error

// streamer tries WebSockets and then SPDY, as kubectl does.
func streamer(config *rest.Config, server *url.URL, namespace string) StreamFunc {
	return func(ctx context.Context, s Streams) error {
		verb := "exec"
		if s.Command == nil {
			verb = "attach"
		}
		address := server.JoinPath("/api/v1/namespaces", namespace, "pods", s.Pod, verb)
		address.RawQuery = url.Values{
			"container": {s.Container}, "command": s.Command, "stdin": {"true"}, "stdout": {"true"}, "stderr": {"true"},
		}.Encode()
		webSocket, err := remotecommand.NewWebSocketExecutor(config, http.MethodGet, address.String())
		if err != nil {
			return err
		}
		spdy, err := remotecommand.NewSPDYExecutor(config, http.MethodPost, address)
		if err != nil {
			return err
		}
		either, err := remotecommand.NewFallbackExecutor(webSocket, spdy, func(err error) bool {
			return httpstream.IsUpgradeFailure(err) || httpstream.IsHTTPSProxyError(err)
		})
		if err != nil {
			return err
		}
		return either.StreamWithContext(ctx, remotecommand.StreamOptions{
			Stdin: s.Stdin, Stdout: s.Stdout, Stderr: s.Stderr,
		})
	}
}
