package history

import (
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/ordeal-harness/ordeal/history/internal/edn"
	"github.com/ordeal-harness/ordeal/history/internal/input"
	"github.com/ordeal-harness/ordeal/history/internal/kafkaop"
)

func importedHeader(origin string) Header {
	return Header{
		Version: formatVersion, Origin: origin, Cluster: Cluster{Kind: "imported"},
		Claim: Claim{Delivery: AtLeastOnce, Order: PartitionOrder},
	}
}

func openJepsen(in io.Reader) (Header, decoder) {
	h := importedHeader(OriginJepsen)
	h.Claim.Forbid = []string{"duplicate-write"}
	return h, func(out *stream) error {
		j := &jepsen{out: out}
		return j.decode(kafkaop.NewReader(in, input.MaxLine))
	}
}

// jepsen turns Jepsen's operations into events, as the package's comment describes.
type jepsen struct {
	out       *stream
	now       time.Duration
	keys      byValue[*jepsenKey]
	processes byValue[*jepsenProcess]
	nemesis   jepsenNemesis
	// These hold the last number given out.
	ids, txns, ops uint64
	// polled holds the keys that the completion at hand has polled, where that matters.
	polled []Name
	// kafka says that an operation of the Kafka workload was met.
	kafka bool
}

// pageSlots is small, as a history may have many keys with a few values each.
const pageSlots = 32

// byValue is a map whose keys are EDN values. Small integers, the usual ones, need no hashing.
type byValue[T any] struct {
	small []*[pageSlots]T
	large map[int64]*T
	other map[string]*T
}

// slot returns the place for a value, which holds the zero T at first.
func (m *byValue[T]) slot(v *kafkaop.Term) *T {
	if !v.IsInt {
		return lookUp(&m.other, string(v.Text))
	}
	n := v.Int
	page := uint64(n) / pageSlots
	if page < uint64(len(m.small)) && m.large == nil {
		return &m.small[page][uint64(n)%pageSlots]
	}
	if page > uint64(len(m.small))+1 || m.large != nil && m.large[n] != nil {
		return lookUp(&m.large, n)
	}
	for uint64(len(m.small)) <= page {
		m.small = append(m.small, new([pageSlots]T))
	}
	return &m.small[page][uint64(n)%pageSlots]
}

func lookUp[K comparable, T any](m *map[K]*T, key K) *T {
	found := (*m)[key]
	if found == nil {
		found = new(T)
		if *m == nil {
			*m = map[K]*T{}
		}
		(*m)[key] = found
	}
	return found
}

func (j *jepsen) decode(in *kafkaop.Reader) error {
	for j.out.err == nil {
		op, err := in.Next()
		if err != nil {
			return j.end(err, in.Line())
		}
		if err := j.take(op); err != nil {
			return fmt.Errorf("line %d: %w", in.Line(), err)
		}
	}
	return j.out.err
}

// end takes the error that ended the input on a line.
func (j *jepsen) end(err error, line int) error {
	switch {
	case errors.Is(err, edn.ErrCut) && j.kafka:
		return errTruncated
	case errors.Is(err, edn.ErrCut):
		return fmt.Errorf("line %d: the history is cut off before its first complete send or poll, "+
			"so there is nothing to judge", line)
	case errors.Is(err, io.EOF) && !j.kafka:
		return errors.New("it has no :send, :poll or :txn operation, " +
			"so it is not a history of Jepsen's or Maelstrom's Kafka workload")
	case errors.Is(err, io.EOF):
		j.emit(&Event{Type: Phase, Text: j.out.name(PhaseEnd)})
		return nil
	}
	return err
}

func (j *jepsen) emit(e *Event) {
	j.out.emit(e, j.now)
}

func (j *jepsen) take(op *kafkaop.Op) error {
	j.now = max(j.now, time.Duration(op.Time))
	if op.Process.Is(":nemesis") {
		j.fault(op)
		return nil
	}
	return j.client(op, [...]Outcome{kafkaop.OK: OK, kafkaop.Fail: Fail, kafkaop.Info: Unknown}[op.Type])
}
