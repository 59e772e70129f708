package main

import (
	"bytes"
	"errors"
	"net/netip"
	"testing"

	"github.com/google/nftables"
	"github.com/google/nftables/expr"
	"github.com/mdlayher/netlink"
	"golang.org/x/sys/unix"

	"github.com/ordeal-harness/ordeal/clusters/internal/agent/protocol"
)

// kernelWithout stands for a kernel that lacks an expression's module, and answers ENOENT to a rule that names it.
func kernelWithout(expression string) firewall {
	return firewall{options: []nftables.ConnOption{
		nftables.WithTestDial(func(request []netlink.Message) ([]netlink.Message, error) {
			for _, message := range request {
				if bytes.Contains(message.Data, []byte(expression+"\x00")) {
					return nil, unix.ENOENT
				}
			}
			return request, nil
		}),
	}}
}

func TestRulesNeedNoNumgenAndWhatTheyNeedIsTriedAtTheStart(t *testing.T) {
	subnet := netip.MustParsePrefix("10.1.0.2/24")
	loss := protocol.Link{Peers: []netip.Addr{subnet.Addr().Next()}, Loss: 30}
	for lacks, want := range map[string]error{"numgen": nil, "byteorder": nil, "counter": unix.ENOENT} {
		f := kernelWithout(lacks)
		if start, fault := f.confine(subnet), f.addDrop(loss); !errors.Is(start, want) || !errors.Is(fault, want) {
			t.Errorf("without %s, the start gives %v and a fault %v", lacks, start, fault)
		}
	}
}

func TestALossTakesItsShareOfTheRandomNumbers(t *testing.T) {
	for percent, want := range map[int][]byte{25: {0x40, 0, 0, 0}, 99: {0xfd, 0x70, 0xa3, 0xd7}, 100: nil} {
		var below []byte
		for _, e := range lose(netip.MustParseAddr("10.1.0.3"), percent) {
			if compare, ok := e.(*expr.Cmp); ok && compare.Op == expr.CmpOpLt {
				below = compare.Data
			}
		}
		if !bytes.Equal(below, want) {
			t.Errorf("%d%% are those below %x", percent, below)
		}
	}
}
