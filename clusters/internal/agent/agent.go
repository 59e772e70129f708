package agent

import (
	"fmt"
	"io"
	"net/netip"
	"net/rpc"
	"os"
	"time"
)

const (
	// EnvVar turns a program that links this package into the agent.
	EnvVar = "ORDEAL_BE_NODE_AGENT"
	// Root is where the run's volume is mounted, in the agent's container and in Kafka's.
	Root = "/ordeal"

	// ClientPort is Kafka's listener for clients.
	ClientPort = 9092
	// PeerPort is a node's listener for other nodes.
	PeerPort = 9093
	// RelayPort leads to PeerPort through the agent, which can then delay and throttle.
	RelayPort = 9193
)

// The switch is in init so that it works in every program that can start a cluster, test binaries
// included, with no help from its main function.
func init() {
	if os.Getenv(EnvVar) == "" {
		return
	}
	server := rpc.NewServer()
	if err := server.RegisterName("Agent", &Service{disk: newDisk(Root), relay: newRelay()}); err != nil {
		fmt.Fprintln(os.Stderr, "agent:", err)
		os.Exit(1)
	}
	server.ServeConn(struct {
		io.Reader
		io.WriteCloser
	}{os.Stdin, os.Stdout})
	os.Exit(0)
}

// Setup prepares a node's namespace.
type Setup struct {
	// Subnet is the run's network. The node can send nothing beyond it.
	Subnet netip.Prefix
	// Relay opens RelayPort.
	Relay bool
}

// Link harms what reaches a node from Peers. Exactly one of Loss, Latency and Rate is set.
type Link struct {
	ID    int64
	Peers []netip.Addr
	// Loss is the percentage of packets to drop.
	Loss int
	// Latency is added in each direction of the connections that the peers opened.
	Latency time.Duration
	// Rate is the bytes a second that those connections share.
	Rate int64
}

// Files holds contents by path below Root.
type Files map[string][]byte

// Service is the agent's side of the calls. Its methods have the shape that net/rpc demands.
type Service struct {
	disk  *disk
	relay *relay
}

// Setup prepares the namespace.
func (s *Service) Setup(setup Setup, _ *bool) error {
	if err := confine(setup.Subnet); err != nil {
		return fmt.Errorf("set nftables rules (the Docker host's kernel needs nf_tables): %w", err)
	}
	if !setup.Relay {
		return nil
	}
	_, err := s.relay.listen(fmt.Sprintf(":%d", RelayPort), fmt.Sprintf("127.0.0.1:%d", PeerPort))
	return err
}

// DisruptLinks puts a link fault in force.
func (s *Service) DisruptLinks(link Link, _ *bool) error {
	if link.Loss > 0 {
		return addDrop(link)
	}
	s.relay.add(link)
	return nil
}

// Heal lifts a link fault, and returns the packets that it dropped or the bytes that it held up.
func (s *Service) Heal(link Link, count *int64) (err error) {
	if link.Loss > 0 {
		*count, err = removeDrop(link)
		return err
	}
	*count = s.relay.remove(link.ID)
	return nil
}

// Write stores files that any user can change, since Kafka's user differs between images.
func (s *Service) Write(files Files, _ *bool) error { return s.disk.write(files) }

// Read returns the files below a folder, by path from that folder.
func (s *Service) Read(dir string, files *Files) (err error) {
	*files, err = s.disk.read(dir)
	return err
}

// Settle notes that all that a log folder holds now is safe from LoseTail.
func (s *Service) Settle(dir string, _ *bool) error { return s.disk.settle(dir) }

// LoseTail cuts unflushed bytes from the logs of a broker that is down.
func (s *Service) LoseTail(tail Tail, loss *Loss) (err error) {
	*loss, err = s.disk.loseTail(tail)
	return err
}

// Wipe empties a folder, and returns the bytes of log segments that it held.
func (s *Service) Wipe(dir string, bytes *int64) (err error) {
	*bytes, err = s.disk.wipe(dir)
	return err
}
