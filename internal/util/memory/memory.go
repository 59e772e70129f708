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

// usable is how large the heap may grow. Its first use tells the collector of a limit on the address space.
var usable = sync.OnceValue(func() int64 {
	size := int64(math.MaxInt64)
	for _, limit := range []memlimit.Provider{memlimit.FromSystem, memlimit.FromCgroup} {
		if bytes, err := limit(); err == nil && bytes < uint64(size) {
			size = int64(bytes)
		}
	}
	// Go never gives addresses back, and a large slice needs them in one piece. So only half can be counted on.
	if free, limited := freeAddresses(); limited && free/2 < size {
		size = free/2 + heap()
		debug.SetMemoryLimit(min(size, debug.SetMemoryLimit(-1)))
	}
	return size
})

func heap() int64 {
	sample := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	metrics.Read(sample)
	return int64(sample[0].Value.Uint64())
}

// Budget bounds how much the heap grows from the moment at which it is made.
type Budget struct{ start, size int64 }

// Half returns a budget of half the memory that is left to the process.
func Half() Budget {
	start := heap()
	return Budget{start, max(usable()-start, 0) / 2}
}

// Check returns an error if the heap has outgrown the budget, or would with so many more bytes.
func (b Budget) Check(more int64) error {
	if heap()+more-b.start <= b.size+b.size/8 { // the margin keeps collections rare
		return nil
	}
	if runtime.GC(); heap()+more-b.start <= b.size {
		return nil
	}
	return fmt.Errorf("it needs more than %d MiB, which is half of the memory that this process can use", b.size>>20)
}
