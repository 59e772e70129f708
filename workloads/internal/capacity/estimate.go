package capacity

import (
	"fmt"
	"time"

	"github.com/ordeal-harness/ordeal/internal/util/memory"
	"github.com/ordeal-harness/ordeal/workloads/internal/spec"
)

const (
	fewerFiles = "raise it with `ulimit -n`, or lower the count of producers and consumers"
	lessMemory = "lower rate, record-size, duration or the number of clients or partitions"

	// No rate is taken to be above these, for a second.
	fastestRecords = 1_500_000
	fastestBytes   = 1 << 30
	// A record takes this much more than its value in a log, and in a client.
	logOverhead    = 16
	clientOverhead = 300
	// logGrowth is the room that the logs of in-process brokers keep ahead of their ends.
	logGrowth = 1.25
	// wireCopies counts those of a request or an answer: the client's, the proxy's and the broker's.
	wireCopies = 3
	// keyBytes is what the workload and the history keep for a key.
	keyBytes = 200
)

// Site is where a workload is to run.
type Site struct {
	// InProcess says that the brokers are in this process, with their logs in its memory.
	InProcess bool
	Brokers   int
	// Partitions is the most that a topic ever has.
	Partitions int
	Duration   time.Duration
}

// Workload is resolved.
type Workload struct {
	Site
	Producers spec.ProducerList
	// RecordSize is that of an application's records, if there is one.
	RecordSize int
	Groups     []spec.Group
	// Topics counts those that get a record for each of the producers'.
	Topics int
}

// Check says why the workload does not fit this process, or returns nil.
func (w Workload) Check() error {
	needed, limit := w.files(), fileLimit()
	if needed > limit {
		return fmt.Errorf("its clients need at least %d open files, and the limit is %d: %s", needed, limit, fewerFiles)
	}
	logs, clients := w.logBytes(), w.clientBytes()
	if err := memory.HalfOfFree().Check(int64(logs + clients)); err != nil {
		const mebibyte = 1 << 20
		if logs > clients {
			return fmt.Errorf("the embedded cluster would keep %.0f MiB of records in memory, so %w: "+
				"lower rate, record-size or duration, or use --cluster docker", logs/mebibyte, err)
		}
		return fmt.Errorf("its clients may hold %.0f MiB of records, so %w: %s", clients/mebibyte, err, lessMemory)
	}
	return nil
}

// files is a lower bound. A connection has two sockets in the proxy, and one at each end that is in this process.
func (w Workload) files() int {
	sockets := func(driven bool) int {
		count := 2
		if !driven {
			count++
		}
		if w.InProcess {
			count++
		}
		return count
	}
	total := 0
	for _, p := range w.Producers {
		total += p.Count * (1 + min(w.Brokers, w.Partitions, p.Keys)) * sockets(p.Client.Driven())
	}
	for _, g := range w.Groups {
		total += (2*g.Count + min(g.Count, w.Partitions)) * sockets(g.Client.Driven())
	}
	return total
}

// records is how many the producers send.
func (w Workload) records() float64 {
	rate := min(fastestRecords, fastestBytes/w.RecordSize)
	if w.Producers.Rate() != spec.Unlimited {
		rate = min(rate, int(w.Producers.Rate()))
	}
	return float64(rate) * w.Duration.Seconds()
}

func (w Workload) logBytes() float64 {
	if !w.InProcess {
		return 0
	}
	return w.records() * float64(w.Topics*(w.RecordSize+logOverhead)) * logGrowth
}

// clientBytes supposes that a fault has filled every buffer.
func (w Workload) clientBytes() float64 {
	queued := 0
	batch := w.RecordSize // the first of a fetch comes whatever the limits are
	for _, p := range w.Producers {
		queued += p.Count * (min(spec.BufferedRecords, spec.BufferedBytes/w.RecordSize) + 2*p.Threads)
		batch = max(batch, p.Config.BatchSize)
	}
	total := float64(w.Producers.Shared().Keys*(keyBytes+w.Producers.Count())) + w.held(queued)
	fetched := func(members, fetchBytes, partitionBytes int) int {
		return min(members*w.Brokers*max(fetchBytes, batch), w.Partitions*max(partitionBytes, batch)) / w.RecordSize
	}
	for _, g := range w.Groups {
		fetchBytes := g.Config.FetchMaxBytes
		if fetchBytes == 0 { // the client has no such limit
			fetchBytes = w.Partitions * g.Config.PartitionFetchBytes
		}
		total += w.held(fetched(g.Count, fetchBytes, g.Config.PartitionFetchBytes))
	}
	// The harness reads too: at the end, and an application's output all along.
	return total + w.held(fetched(1, spec.HarnessFetchBytes, 1<<20))
}

// held is the memory for records that are on their way.
func (w Workload) held(records int) float64 {
	return min(float64(records), w.records()) * float64(wireCopies*w.RecordSize+clientOverhead)
}
