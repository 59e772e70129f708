package graph

import (
	"slices"

	"github.com/ordeal-harness/ordeal/checker/internal/column"
)

// Edge leads from one node to another.
type Edge struct{ From, To int32 }

// Graph is a set of edges between nodes that are numbered from 0.
type Graph struct {
	nodes int
	edges []Edge
	out   column.Groups
}

// New returns a graph that has no edge from a node to itself.
func New(nodes int, edges []Edge) *Graph {
	var from column.Packed
	for _, edge := range edges {
		from.Append(int64(edge.From))
	}
	return &Graph{nodes, edges, column.GroupBy(&from, nodes)}
}

// Components returns the lowest node of each set of nodes that all reach each other, by Tarjan's method.
func (g *Graph) Components() (lowest []int32) {
	const closed = int32(1<<31 - 1)
	type frame struct{ node, next, order int32 }
	low := make([]int32, g.nodes) // zero until a node is visited
	var path []frame
	var open []int32
	visits := int32(0)
	enter := func(node int32) {
		visits++
		low[node] = visits
		path = append(path, frame{node, 0, visits})
		open = append(open, node)
	}
	for root := range int32(g.nodes) {
		if low[root] == 0 {
			enter(root)
		}
		for len(path) > 0 {
			top := &path[len(path)-1]
			if out := g.out.Of(int(top.node)); int(top.next) < len(out) {
				if to := g.edges[out[top.next]].To; low[to] == 0 {
					enter(to) // this edge is looked at again afterwards
				} else {
					low[top.node] = min(low[top.node], low[to])
					top.next++
				}
				continue
			}
			path = path[:len(path)-1]
			if low[top.node] != top.order {
				continue
			}
			at := len(open) - 1
			for open[at] != top.node {
				at--
			}
			if len(open)-at > 1 {
				lowest = append(lowest, slices.Min(open[at:]))
			}
			for _, node := range open[at:] {
				low[node] = closed
			}
			open = open[:at]
		}
	}
	slices.Sort(lowest)
	return lowest
}

// Cycle returns the edges, by index, of a shortest cycle through a node that Components returned.
func (g *Graph) Cycle(node int32) (cycle []int32) {
	reachedBy := map[int32]int32{}
	for queue := []int32{node}; len(queue) > 0; queue = queue[1:] {
		for _, edge := range g.out.Of(int(queue[0])) {
			to := g.edges[edge].To
			if to == node {
				for cycle = append(cycle, edge); g.edges[edge].From != node; cycle = append(cycle, edge) {
					edge = reachedBy[g.edges[edge].From]
				}
				slices.Reverse(cycle)
				return cycle
			}
			if _, reached := reachedBy[to]; !reached {
				reachedBy[to] = edge
				queue = append(queue, to)
			}
		}
	}
	return nil
}
