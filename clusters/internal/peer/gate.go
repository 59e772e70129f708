package peer

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"sync"
)

// errGone marks a client that has closed its socket, which then has no owner.
var errGone = errors.New("the client has gone")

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
	uid, err := lookUp(conn.LocalAddr(), conn.RemoteAddr())
	if errors.Is(err, errGone) || err == nil && uid != os.Geteuid() {
		return errors.New("this kernel's socket table does not say whose a connection is")
	}
	return err
}

// Gate admits the processes of Ordeal's own user. An application's image needs no more, since Ordeal itself makes
// its connections.
type Gate struct {
	// Note is told once of each reason for a refusal.
	Note func(string)

	noted sync.Map
}

// Admits says whether the client of an accepted connection may be served.
func (g *Gate) Admits(_ context.Context, conn net.Conn) bool {
	uid, err := lookUp(conn.RemoteAddr(), conn.LocalAddr())
	switch {
	case errors.Is(err, errGone):
	case err != nil:
		g.noteOnce("refused a connection to the external cluster, since its user is not known: " + err.Error())
	case uid == os.Geteuid():
		return true
	default:
		g.noteOnce(fmt.Sprintf("refused a connection to the external cluster from user %d. An application must run as "+
			"your own user, or be an `image`", uid))
	}
	return false
}

func (g *Gate) noteOnce(note string) {
	if _, noted := g.noted.LoadOrStore(note, true); !noted {
		g.Note(note)
	}
}
