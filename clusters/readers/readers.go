package readers

import (
	"context"
	"sync/atomic"
)

// Conn is what a proxy sees of one client connection.
type Conn struct {
	// Fetches counts its Fetch requests.
	Fetches atomic.Int64
	// HungUp says that the client ended it, and neither the broker nor a fault did.
	HungUp atomic.Bool
}

type key struct{}

// With returns a context in which Now calls list.
func With(ctx context.Context, list func() []*Conn) context.Context {
	return context.WithValue(ctx, key{}, list)
}

// Now returns the connections that are fetching records, and whether that can be told.
func Now(ctx context.Context) (conns []*Conn, known bool) {
	list, known := ctx.Value(key{}).(func() []*Conn)
	if !known {
		return nil, false
	}
	return list(), true
}
