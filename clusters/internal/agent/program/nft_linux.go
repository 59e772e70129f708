package main

import (
	"fmt"
	"net"
	"net/netip"

	"github.com/google/nftables"
	"github.com/google/nftables/binaryutil"
	"github.com/google/nftables/expr"
	"golang.org/x/sys/unix"

	"github.com/ordeal-harness/ordeal/clusters/internal/agent/protocol"
)

// Offsets in an IPv4 header.
const (
	sourceOffset      = 12
	destinationOffset = 16
)

func table() *nftables.Table {
	return &nftables.Table{Family: nftables.TableFamilyIPv4, Name: "ordeal"}
}

func chain(name string, hook *nftables.ChainHook) *nftables.Chain {
	return &nftables.Chain{
		Name: name, Table: table(), Type: nftables.ChainTypeFilter,
		Hooknum: hook, Priority: nftables.ChainPriorityFilter,
	}
}

// linkChain gives each fault a chain of its own, so that healing one leaves the others. It counts
// and marks its packets, and a later chain drops them: a drop here would hide them from the next
// fault's counter.
func linkChain(link protocol.Link) *nftables.Chain {
	return chain(fmt.Sprintf("link%d", link.ID), nftables.ChainHookInput)
}

// dropMark is the mark of a packet that is to be dropped.
func dropMark() []byte { return binaryutil.NativeEndian.PutUint32(0xdead) }

func addressIn(offset uint32, prefix netip.Prefix) []expr.Any {
	return []expr.Any{
		&expr.Payload{DestRegister: 1, Base: expr.PayloadBaseNetworkHeader, Offset: offset, Len: 4},
		&expr.Bitwise{
			SourceRegister: 1, DestRegister: 1, Len: 4,
			Mask: net.CIDRMask(prefix.Bits(), 32), Xor: make([]byte, 4),
		},
		&expr.Cmp{Op: expr.CmpOpEq, Register: 1, Data: prefix.Masked().Addr().AsSlice()},
	}
}

// confine drops whatever the node sends beyond its subnet, except replies to clients: some Docker
// hosts forward a published port from an address outside the subnet. It also drops what link faults mark.
func confine(subnet netip.Prefix) error {
	conn, err := nftables.New()
	if err != nil {
		return err
	}
	conn.AddTable(table())
	out := conn.AddChain(chain("confine", nftables.ChainHookOutput))
	add := func(verdict expr.VerdictKind, match ...expr.Any) {
		conn.AddRule(&nftables.Rule{Table: out.Table, Chain: out, Exprs: append(match, &expr.Verdict{Kind: verdict})})
	}
	add(expr.VerdictAccept, addressIn(destinationOffset, subnet)...)
	add(expr.VerdictAccept, addressIn(destinationOffset, netip.MustParsePrefix("127.0.0.0/8"))...)
	add(expr.VerdictAccept,
		&expr.Payload{DestRegister: 1, Base: expr.PayloadBaseTransportHeader, Offset: 0, Len: 2},
		&expr.Cmp{Op: expr.CmpOpEq, Register: 1, Data: binaryutil.BigEndian.PutUint16(protocol.ClientPort)})
	add(expr.VerdictDrop)

	in := chain("marked", nftables.ChainHookInput)
	in.Priority = nftables.ChainPriorityRef(*nftables.ChainPriorityFilter + 1)
	conn.AddRule(&nftables.Rule{Table: in.Table, Chain: conn.AddChain(in), Exprs: []expr.Any{
		&expr.Meta{Key: expr.MetaKeyMARK, Register: 1},
		&expr.Cmp{Op: expr.CmpOpEq, Register: 1, Data: dropMark()},
		&expr.Verdict{Kind: expr.VerdictDrop},
	}})
	return conn.Flush()
}

func addDrop(link protocol.Link) error {
	conn, err := nftables.New()
	if err != nil {
		return err
	}
	in := conn.AddChain(linkChain(link))
	for _, peer := range link.Peers {
		match := addressIn(sourceOffset, netip.PrefixFrom(peer, 32))
		if link.Loss < 100 {
			// The number is in host byte order and Cmp compares bytes, hence the conversion.
			match = append(match,
				&expr.Numgen{Register: 1, Modulus: 100, Type: unix.NFT_NG_RANDOM},
				&expr.Byteorder{SourceRegister: 1, DestRegister: 1, Op: expr.ByteorderHton, Len: 4, Size: 4},
				&expr.Cmp{Op: expr.CmpOpLt, Register: 1, Data: binaryutil.BigEndian.PutUint32(uint32(link.Loss))})
		}
		match = append(match, &expr.Counter{},
			&expr.Immediate{Register: 1, Data: dropMark()},
			&expr.Meta{Key: expr.MetaKeyMARK, SourceRegister: true, Register: 1})
		conn.AddRule(&nftables.Rule{Table: in.Table, Chain: in, Exprs: match})
	}
	return conn.Flush()
}

func removeDrop(link protocol.Link) (packets int64, err error) {
	conn, err := nftables.New()
	if err != nil {
		return 0, err
	}
	in := linkChain(link)
	rules, err := conn.GetRules(in.Table, in)
	if err != nil {
		return 0, err
	}
	for _, rule := range rules {
		for _, e := range rule.Exprs {
			if counter, ok := e.(*expr.Counter); ok {
				packets += int64(counter.Packets)
			}
		}
	}
	conn.FlushChain(in)
	conn.DelChain(in)
	return packets, conn.Flush()
}
