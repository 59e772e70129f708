package peer

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"sync"

	"github.com/ordeal-harness/ordeal/internal/util/dockerapi"
)

// errGone marks a client that has closed its socket, which then has no owner.
var errGone = errors.New("the client has gone")

// socket describes the owner of a socket. cgroup is the id of its cgroup v2, or 0 before Linux 5.8.
type socket struct {
	uid    int
	cgroup uint64
}

// Check returns nil if a Gate works on this machine.
func Check() error {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	defer listener.Close()
	conn, err := net.Dial("tcp", listener.Addr().String())
	if err != nil {
		return err
	}
	defer conn.Close()
	own, err := lookUp(conn.LocalAddr(), conn.RemoteAddr())
	if errors.Is(err, errGone) || err == nil && own.uid != os.Geteuid() {
		return errors.New("this kernel's socket table does not say whose a connection is")
	}
	return err
}

// Gate admits processes of Ordeal's own user, and those in the containers that this process started.
// A container is known by its cgroup and not by its user, who may have other processes on the machine.
type Gate struct {
	// Note is noted once of each reason for a refusal.
	Note func(string)

	// containers holds the cgroups that were admitted, and noted the notes that were given.
	containers, noted sync.Map
	// asking keeps other users' clients from flooding the Docker daemon.
	asking sync.Mutex
}

// Admits says whether the client of an accepted connection may be served.
func (g *Gate) Admits(ctx context.Context, conn net.Conn) bool {
	client, err := lookUp(conn.RemoteAddr(), conn.LocalAddr())
	switch {
	case errors.Is(err, errGone):
	case err != nil:
		g.noteOnce("refused a connection to the external cluster, since its user is not known: " + err.Error())
	case client.uid == os.Geteuid() || g.inOwnContainer(ctx, client.cgroup):
		return true
	default:
		g.noteOnce(fmt.Sprintf("refused a connection to the external cluster from user %d. An application must run as "+
			"your own user, or be an `image` on a machine with cgroup v2", client.uid))
	}
	return false
}

func (g *Gate) noteOnce(note string) {
	if _, noted := g.noted.LoadOrStore(note, true); !noted {
		g.Note(note)
	}
}

func (g *Gate) inOwnContainer(ctx context.Context, cgroup uint64) bool {
	if _, known := g.containers.Load(cgroup); known {
		return true
	}
	g.asking.Lock()
	defer g.asking.Unlock()
	for id, pid := range dockerapi.OwnContainers(ctx) {
		if own, found := containerCgroup(id, pid); found {
			g.containers.Store(own, true)
		}
	}
	_, known := g.containers.Load(cgroup)
	return known
}
