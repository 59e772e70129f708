package main

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/ordeal-harness/ordeal/clusters/internal/agent/protocol"
)

// service answers the methods of agent.Client, which states their contracts. The signatures are net/rpc's.
type service struct {
	disk     *disk
	relay    *relay
	ports    *ports
	syncs    *syncGate
	firewall firewall
	children children
}

func (s *service) Describe(_ bool, machine *protocol.Machine) (err error) {
	if machine.Address, err = ownAddress(); err != nil {
		return err
	}
	machine.AvailableMemory, err = availableMemory()
	return err
}

func (s *service) SetPorts(open map[uint16]bool, _ *bool) error { return s.ports.set(open) }

func (s *service) Setup(setup protocol.Setup, _ *bool) error {
	if setup.Subnet.IsValid() || len(setup.Peers) > 0 {
		if err := s.firewall.confine(setup.Subnet, setup.Peers...); err != nil {
			return err
		}
	}
	if !setup.Relay {
		return nil
	}
	return s.relay.listen(fmt.Sprintf(":%d", protocol.RelayPort), fmt.Sprintf("127.0.0.1:%d", protocol.PeerPort))
}

func (s *service) DisruptLink(link protocol.Link, _ *bool) error {
	if link.Loss > 0 {
		return s.firewall.addDrop(link)
	}
	s.relay.add(link)
	return nil
}

func (s *service) HealLink(link protocol.Link, count *int64) (err error) {
	if link.Loss > 0 {
		*count, err = s.firewall.removeDrop(link)
		return err
	}
	*count = s.relay.remove(link.ID)
	return nil
}

func (s *service) Write(files protocol.Files, _ *bool) error { return s.disk.write(files) }

func (s *service) Read(dir string, files *protocol.Files) (err error) {
	*files, err = s.disk.read(dir)
	return err
}

func (s *service) MarkFlushed(dir string, _ *bool) error { return s.disk.markFlushed(dir) }

func (s *service) LoseTail(tail protocol.Tail, loss *protocol.Loss) (err error) {
	*loss, err = s.disk.loseTail(tail)
	return err
}

func (s *service) Wipe(dir string, bytes *int64) (err error) {
	*bytes, err = s.disk.wipe(dir)
	return err
}

func (s *service) GateSyncs(path string, _ *bool) error {
	program, err := os.ReadFile("/proc/self/exe")
	if err != nil {
		return err
	}
	if err := s.disk.write(protocol.Files{path: program}); err != nil {
		return err
	}
	return s.syncs.open(filepath.Join(s.disk.root, path))
}

func (s *service) DisruptSyncs(fault protocol.SyncFault, _ *bool) error {
	s.syncs.add(fault)
	return nil
}

func (s *service) HealSyncs(id int64, count *int64) error {
	*count = s.syncs.remove(id)
	return nil
}

func (s *service) Fill(dir string, _ *bool) error { return fill(filepath.Join(s.disk.root, dir)) }

func (s *service) Free(dir string, _ *bool) error {
	return os.RemoveAll(filepath.Join(s.disk.root, dir, fillerName))
}

func (s *service) List(dir string, files *map[string]protocol.FileInfo) (err error) {
	*files, err = s.disk.list(dir)
	return err
}

func (s *service) ReadAt(part protocol.FilePart, content *[]byte) (err error) {
	*content, err = s.disk.readAt(part)
	return err
}

func (s *service) Start(command protocol.Command, _ *bool) error { return s.children.start(command) }

func (s *service) Watch(id int64, output *protocol.Output) (err error) {
	*output, err = s.children.watch(id)
	return err
}

func (s *service) Signal(signal protocol.Signal, _ *bool) error { return s.children.signal(signal) }

func (s *service) Stopped(id int64, stopped *bool) error {
	*stopped = s.children.stopped(id)
	return nil
}
