package clusters

import (
	"maps"
	"sync"
)

// downtime knows which nodes faults keep down. Clients' retries and peers' heartbeats go on at a dead
// node's address, so a counter of packets or connections alone would prove a fault that met no Kafka.
type downtime struct {
	mu    sync.Mutex
	nodes map[int32]outages
}

// outages counts the faults that keep a node down now, and the times that it has come back.
type outages struct{ halts, returns int }

func (d *downtime) begin(nodes []int32) { d.change(nodes, 1) }
func (d *downtime) end(nodes []int32)   { d.change(nodes, -1) }

func (d *downtime) change(nodes []int32, by int) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.nodes == nil {
		d.nodes = map[int32]outages{}
	}
	for _, id := range nodes {
		o := d.nodes[id]
		o.halts += by
		if o.halts == 0 {
			o.returns++
		}
		d.nodes[id] = o
	}
}

// watch returns a function that says whether a node has been up at any time since this call.
func (d *downtime) watch() (wasUp func(node int32) bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	before := maps.Clone(d.nodes)
	return func(node int32) bool {
		d.mu.Lock()
		defer d.mu.Unlock()
		return before[node].halts == 0 || d.nodes[node].returns > before[node].returns
	}
}

// Down says whether a fault keeps a node's process ended now.
func (c *Cluster) Down(node int32) bool { return !c.down.watch()(node) }

// TakesClients says whether a broker's port accepts connections. That is seconds after its process has started again.
func (c *Cluster) TakesClients(broker int32) bool {
	proxy := c.proxies[broker]
	return !c.Down(broker) && proxy != nil && !proxy.Refuses()
}

// unlessDown withdraws a proof unless the fault met something that was up.
func unlessDown(met bool, proof Proof) Proof {
	if met {
		return proof
	}
	return proof.And(Proof{Measured: "another fault kept its target down throughout"})
}
