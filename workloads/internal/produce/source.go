package produce

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/ordeal-harness/ordeal/history"
	"github.com/ordeal-harness/ordeal/workloads/internal/environment"
	"github.com/ordeal-harness/ordeal/workloads/internal/spec"
)

// Entities returns those that resolved producers write.
func Entities(p spec.Producers, h *history.Writer) []environment.Entity {
	entities := make([]environment.Entity, p.Keys)
	for i := range entities {
		name := fmt.Sprintf("k%0*d", len(fmt.Sprint(p.Keys)), i+1)
		if len(p.KeyNames) > 0 {
			name = p.KeyNames[i]
		}
		entities[i] = environment.Entity{Key: []byte(name), Name: h.Name(name)}
	}
	return entities
}

// source draws what one producer's records say. A seed fixes its sequence.
type source struct {
	rng *rand.Rand
	// The producer's entities are first, first+step and so on, count of them.
	first, step, count int
	// shares holds the running sum of their weights, or is nil if those are equal.
	shares []float64
	// unwritten counts the listed entities that have had no record yet.
	unwritten int
	// status holds each one's last status, or is nil if records are amounts.
	status []int8
}

// newSource takes the shares of an earlier source of p's, or nil.
func newSource(p spec.Producers, seed int64, index int, shares []float64) *source {
	s := &source{rng: rand.New(rand.NewPCG(uint64(seed), 1000+uint64(index))), step: 1, count: p.Keys}
	if p.Ownership == spec.Exclusive {
		s.first = index
		s.step = p.Count
		s.count = (p.Keys - index + p.Count - 1) / p.Count
	}
	if len(p.KeyNames) > 0 {
		s.unwritten = s.count
	}
	if p.Payload == spec.Statuses {
		s.status = make([]int8, s.count)
	}
	if shares != nil && p.Ownership != spec.Exclusive { // every producer has the same
		s.shares = shares
	} else if p.Distribution == "zipf" || len(p.KeyWeights) > 0 {
		total := 0.0
		for entity := s.first; entity < p.Keys; entity += s.step {
			if len(p.KeyWeights) > 0 {
				total += float64(p.KeyWeights[entity])
			} else {
				total += 1 / float64(entity+1)
			}
			s.shares = append(s.shares, total)
		}
	}
	return s
}

// draw is what one record says.
type draw struct {
	entity  uint32
	value   int8
	deleted bool
}

// draw is next, for producers of which a share of the records are tombstones.
func (s *source) draw(deletePercent int) (d draw) {
	d.entity, d.value = s.next()
	d.deleted = deletePercent > 0 && s.rng.IntN(100) < deletePercent
	return d
}

func (s *source) next() (entity uint32, value int8) {
	var own int
	switch {
	case s.unwritten > 0:
		own = s.count - s.unwritten
		s.unwritten--
	case s.shares != nil:
		own, _ = slices.BinarySearch(s.shares, s.rng.Float64()*s.shares[s.count-1])
	default:
		own = s.rng.IntN(s.count)
	}
	if s.status != nil {
		s.status[own] = s.status[own]%3 + 1
		value = s.status[own]
	} else {
		value = cmp.Or(int8(s.rng.IntN(200)-100), 100) // an amount of zero would hide its own loss
	}
	return uint32(s.first + own*s.step), value
}
