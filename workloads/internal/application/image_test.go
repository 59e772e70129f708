package application

import (
	"archive/tar"
	"bytes"
	"context"
	"errors"
	"io"
	"net"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/docker/docker/api/types/image"

	"github.com/ordeal-harness/ordeal/internal/util/dockerapi"
	"github.com/ordeal-harness/ordeal/internal/util/testenv"
	"github.com/ordeal-harness/ordeal/internal/util/wait"
)

// callerImage makes an image of testdata/caller, and returns its name.
func callerImage(t *testing.T) string {
	e, err := dockerapi.Connect(t.Context())
	testenv.Require(t, "Docker", err)
	dir := t.TempDir()
	build := exec.Command("go", "build", "-o", dir+"/caller", "./testdata/caller")
	build.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS=linux")
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	var layer bytes.Buffer
	files := tar.NewWriter(&layer)
	if err := errors.Join(files.AddFS(os.DirFS(dir)), files.Close()); err != nil {
		t.Fatal(err)
	}
	run, _ := dockerapi.NewRun()
	name := "ordeal/test:" + run
	source := image.ImportSource{Source: &layer, SourceName: "-"}
	progress, err := e.ImageImport(t.Context(), source, name, image.ImportOptions{})
	if err != nil {
		t.Fatal(err)
	}
	_, _ = io.Copy(io.Discard, progress)
	t.Cleanup(func() {
		_, err := e.ImageRemove(context.Background(), name, image.RemoveOptions{})
		if err := errors.Join(err, progress.Close(), e.Close()); err != nil {
			t.Error(err)
		}
	})
	return name
}

// greeter listens on loopback, and says its greeting to each client.
func greeter(t *testing.T, greeting string) (net.Listener, *net.TCPAddr) {
	listener, err := net.Listen("tcp4", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			_, _ = io.WriteString(client, greeting)
			_ = client.Close()
		}
	}()
	return listener, listener.Addr().(*net.TCPAddr)
}

func TestAnImageThatLosesItsSidecarEndsAndSaysSo(t *testing.T) {
	p, err := startImage(t.Context(), imageRun{Image: callerImage(t), Args: []string{"/caller", ":0"}, Log: t.Output()})
	if err != nil {
		t.Fatal(err)
	}
	if err := p.engine.ContainerKill(t.Context(), "ordeal-"+p.run+"-application-agent", "SIGKILL"); err != nil {
		t.Error(err)
	}
	if status := p.Wait(); p.Killed() || !strings.Contains(status, "the agent of the application ended") {
		t.Error(status)
	}
}

func TestPortsGoIntoAnImageAndComeOutOfIt(t *testing.T) {
	name := callerImage(t)
	_, database := greeter(t, "database")
	_, broker := greeter(t, "broker")
	free, own := greeter(t, "")
	_ = free.Close()
	var report func(port int, open bool)
	p, err := startImage(t.Context(), imageRun{
		Image: name, Args: []string{"/caller", own.String()}, Env: []string{"DATABASE=" + database.String()},
		Log: t.Output(), Out: []int{own.Port},
		Watch: func(r func(int, bool)) (stop func()) {
			report = r
			report(broker.Port, true)
			return func() {}
		},
	})
	if err != nil {
		t.Fatal(err)
	}
	call := func(address *net.TCPAddr) string {
		conn, err := net.DialTCP("tcp4", nil, own)
		if err != nil {
			return err.Error()
		}
		defer conn.Close()
		_, _ = io.WriteString(conn, address.String())
		_ = conn.CloseWrite()
		answer, _ := io.ReadAll(conn)
		return string(answer)
	}
	if !wait.Until(t.Context(), time.Minute, func() bool { return call(database) == "database" }) {
		t.Errorf("the image's call of the database gives %q", call(database))
	}
	for _, step := range []struct {
		open bool
		want string
	}{{true, "broker"}, {false, "connection refused"}, {true, "broker"}} {
		report(broker.Port, step.open)
		if got := call(broker); !strings.HasSuffix(got, step.want) {
			t.Errorf("%+v: %q", step, got)
		}
	}
	p.Kill()
	if !p.Killed() || !strings.HasSuffix(call(database), "connection refused") {
		t.Errorf("after %s, its port gives %q", p.Wait(), call(database))
	}
}
