package memory

import (
	"fmt"
	"math"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"

	"github.com/KimMachineGun/automemlimit/memlimit"
)

// usable is how large the heap may grow.
var usable = sync.OnceValue(func() int64 {
	size := int64(math.MaxInt64)
	for _, limit := range []memlimit.Provider{memlimit.FromSystem, memlimit.FromCgroup} {
		if bytes, err := limit(); err == nil && bytes < uint64(size) {
			size = int64(bytes)
		}
	}
	return min(size, addressable())
})

// addressable is how large the heap may grow under `ulimit -v`. Go never gives addresses back, and a large slice
// needs them in one piece, so only half of the free ones count.
func addressable() int64 {
	free, limited := freeAddresses()
	if !limited {
		return math.MaxInt64
	}
	return free/2 + heap()
}

// LimitRuntime tells the garbage collector of a `ulimit -v`, so that garbage does not use up the addresses.
// That affects the whole process, so only a main function calls it.
func LimitRuntime() { debug.SetMemoryLimit(min(addressable(), debug.SetMemoryLimit(-1))) }

func heap() int64 {
	sample := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	metrics.Read(sample)
	return int64(sample[0].Value.Uint64())
}

// Budget bounds how much the heap grows from the moment at which it is made.
type Budget struct{ start, size int64 }

// HalfOfFree returns a budget of half the memory that is left to the process.
func HalfOfFree() Budget {
	start := heap()
	return Budget{start, max(usable()-start, 0) / 2}
}

// Check returns an error if the heap has outgrown the budget, or would with so many more bytes.
func (b Budget) Check(more int64) error {
	if heap()+more-b.start <= b.size+b.size/8 { // the margin keeps collections rare
		return nil
	}
	runtime.GC()
	if heap()+more-b.start <= b.size {
		return nil
	}
	return fmt.Errorf("it needs more than %d MiB, which is half of the memory that this process can use", b.size>>20)
}
