// Package graph finds the cycles of a directed graph. It uses no recursion, since a history's chain
// of transactions can be millions long, and its answers depend only on the order of the edges.
package graph
