package dockerapi

import (
	"errors"
	"net"
	"path/filepath"
	"syscall"
	"testing"
)

func TestADaemonWhoseBacklogIsFullIsNotAbsent(t *testing.T) {
	path := filepath.Join(t.TempDir(), "s")
	socket, err := syscall.Socket(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err != nil {
		t.Fatal(err)
	}
	defer syscall.Close(socket)
	err = errors.Join(syscall.Bind(socket, &syscall.SockaddrUnix{Name: path}), syscall.Listen(socket, 0))
	if err != nil {
		t.Fatal(err)
	}
	waiting, err := net.Dial("unix", path)
	if err != nil {
		t.Fatal(err)
	}
	defer waiting.Close()
	_, err = connect(t.Context(), placeAt("unix://"+path, "the test", false))
	if err == nil || errors.Is(err, ErrNoDaemon) {
		t.Error(err)
	}
}
