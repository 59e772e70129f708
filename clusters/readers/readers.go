package readers

import (
	"sync/atomic"
)

// Conn is what a proxy sees of one client connection.
type Conn struct {
	// Fetches counts its Fetch requests.
	Fetches atomic.Int64
	// HungUp says that the client ended it, and neither the broker nor a fault did.
	HungUp atomic.Bool
}
