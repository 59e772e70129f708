package main

import (
	"fmt"
	"net"
	"net/netip"

	"github.com/google/nftables"
	"github.com/google/nftables/binaryutil"
	"github.com/google/nftables/expr"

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

// firewall sets the rules of the container's own network namespace. It uses only expressions that are in the core
// of nf_tables, since small kernels, such as Docker Desktop's, leave out modules such as numgen.
type firewall struct {
	// options lets a test stand in for the kernel.
	options []nftables.ConnOption
}

// confine drops whatever the node sends beyond its subnet or to the gateway, so that nobody on the daemon's machine
// can connect to it either. Without a subnet, it drops what is not for the peers. It also drops what link faults mark.
func (f firewall) confine(subnet netip.Prefix, peers ...netip.Addr) error {
	conn, err := nftables.New(f.options...)
	if err != nil {
		return err
	}
	conn.AddTable(table())
	out := conn.AddChain(chain("confine", nftables.ChainHookOutput))
	add := func(verdict expr.VerdictKind, match ...expr.Any) {
		conn.AddRule(&nftables.Rule{Table: out.Table, Chain: out, Exprs: append(match, &expr.Verdict{Kind: verdict})})
	}
	loopback := netip.MustParsePrefix("127.0.0.0/8")
	add(expr.VerdictAccept, addressIn(destinationOffset, loopback)...)
	if subnet.IsValid() {
		gateway := subnet.Masked().Addr().Next()
		add(expr.VerdictDrop, addressIn(destinationOffset, netip.PrefixFrom(gateway, 32))...)
		add(expr.VerdictAccept, addressIn(destinationOffset, subnet)...)
	}
	for _, peer := range peers {
		add(expr.VerdictAccept, addressIn(destinationOffset, netip.PrefixFrom(peer, 32))...)
	}
	add(expr.VerdictDrop)

	in := chain("marked", nftables.ChainHookInput)
	in.Priority = nftables.ChainPriorityRef(*nftables.ChainPriorityFilter + 1)
	conn.AddRule(&nftables.Rule{Table: in.Table, Chain: conn.AddChain(in), Exprs: []expr.Any{
		&expr.Meta{Key: expr.MetaKeyMARK, Register: 1},
		&expr.Cmp{Op: expr.CmpOpEq, Register: 1, Data: dropMark()},
		&expr.Verdict{Kind: expr.VerdictDrop},
	}})

	// No packet comes to this chain. With it, a kernel that cannot take a fault's rule fails now and not in mid-run.
	trial := conn.AddChain(&nftables.Chain{Name: "trial", Table: table()})
	conn.AddRule(&nftables.Rule{Table: trial.Table, Chain: trial, Exprs: lose(loopback.Addr(), 50)})
	return conn.Flush()
}

// lose counts and marks a percentage of the packets from a peer.
func lose(peer netip.Addr, percent int) []expr.Any {
	match := addressIn(sourceOffset, netip.PrefixFrom(peer, 32))
	if percent < 100 {
		// Cmp compares bytes. Those of a random number are as random in any order.
		below := uint32(uint64(percent) << 32 / 100)
		match = append(match,
			&expr.Meta{Key: expr.MetaKeyPRANDOM, Register: 1},
			&expr.Cmp{Op: expr.CmpOpLt, Register: 1, Data: binaryutil.BigEndian.PutUint32(below)})
	}
	return append(match, &expr.Counter{},
		&expr.Immediate{Register: 1, Data: dropMark()},
		&expr.Meta{Key: expr.MetaKeyMARK, SourceRegister: true, Register: 1})
}

func (f firewall) addDrop(link protocol.Link) error {
	conn, err := nftables.New(f.options...)
	if err != nil {
		return err
	}
	in := conn.AddChain(linkChain(link))
	for _, peer := range link.Peers {
		conn.AddRule(&nftables.Rule{Table: in.Table, Chain: in, Exprs: lose(peer, link.Loss)})
	}
	return conn.Flush()
}

func (f firewall) removeDrop(link protocol.Link) (packets int64, err error) {
	conn, err := nftables.New(f.options...)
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
