package peer

import (
	"encoding/binary"
	"errors"
	"fmt"
	"net"

	"github.com/mdlayher/netlink"
	"golang.org/x/sys/unix"
)

// socketID and the types below are those of linux/inet_diag.h.
type socketID struct {
	// The ports are in network order.
	FromPort, ToPort [2]byte
	From, To         [16]byte
	Interface        uint32
	Cookie           uint64
}

type diagRequest struct {
	Family, Protocol uint8
	_                uint16
	States           uint32
	ID               socketID
}

type diagAnswer struct {
	_, State, _, _      uint8
	_                   socketID
	_, _, _, UID, Inode uint32
}

// lookUp returns the owner of the socket that is connected from one IPv4 address to another.
func lookUp(from, to net.Addr) (uid int, err error) {
	const anyCookie, anyState = ^uint64(0), ^uint32(0)
	id := socketID{Cookie: anyCookie}
	id.From, id.FromPort = split(from)
	id.To, id.ToPort = split(to)
	request, _ := binary.Append(nil, binary.NativeEndian, // its size is fixed
		diagRequest{Family: unix.AF_INET, Protocol: unix.IPPROTO_TCP, States: anyState, ID: id})
	kernel, err := netlink.Dial(unix.NETLINK_SOCK_DIAG, nil)
	if err != nil {
		return 0, fmt.Errorf("open the kernel's socket table: %w", err)
	}
	defer kernel.Close()
	answers, err := kernel.Execute(netlink.Message{
		Header: netlink.Header{Type: unix.SOCK_DIAG_BY_FAMILY, Flags: netlink.Request}, Data: request,
	})
	if errors.Is(err, unix.ENOENT) || err == nil && len(answers) != 1 {
		return 0, errGone
	}
	if err != nil {
		return 0, fmt.Errorf("ask the kernel's socket table: %w", err)
	}
	return decode(answers[0].Data)
}

func split(addr net.Addr) (ip [16]byte, port [2]byte) {
	tcp := addr.(*net.TCPAddr)
	copy(ip[:], tcp.IP.To4())
	binary.BigEndian.PutUint16(port[:], uint16(tcp.Port))
	return ip, port
}

func decode(data []byte) (uid int, err error) {
	var answer diagAnswer
	if _, err := binary.Decode(data, binary.NativeEndian, &answer); err != nil {
		return 0, err
	}
	// A closed socket can show as root's, and in place of a missing one the kernel gives a listener on its port.
	if answer.State != unix.BPF_TCP_ESTABLISHED || answer.Inode == 0 {
		return 0, errGone
	}
	return int(answer.UID), nil
}
