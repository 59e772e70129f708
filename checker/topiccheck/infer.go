package topiccheck

import (
	"math"
	"slices"

	"github.com/ordeal-harness/ordeal/internal/util/partitioners"
)

const (
	maxRules = 8
	// sampleSize bounds the keys that each candidate is tried on.
	sampleSize = 2000
	// maxTried is the highest number of partitions that is tried, other than the topic's own.
	maxTried = 1024
	// leastShare is how much of what is left a rule must explain. A faint likeness to a custom one is not named.
	leastShare = 0.3
	// odds is how unlikely it must be that any of the candidates fits by chance.
	odds = 1000
)

// rule is a partitioner that knows of some number of partitions.
type rule struct {
	partitioner string
	partitions  int
}

// seat is a key in a partition. However many records it has, it is one piece of evidence.
type seat struct{ key, partition int32 }

// inferRules returns few rules that explain where the keys are. It takes the best, and looks again at what is left.
func inferRules(l *Log) (rules []rule) {
	all := seatsOf(l)
	left := slices.Clone(all)
	for len(left) > 0 && len(rules) < maxRules {
		best, found := bestRule(l, left, rules)
		if !found {
			break
		}
		rules = append(rules, best)
		left = best.unexplained(l, left)
	}
	// An early choice may be needless by now. Of 12 partitions, the first 6 have each key where 6 would put it.
	for i := 0; i < len(rules)-1; {
		rest := slices.Clone(all)
		for _, other := range slices.Concat(rules[:i], rules[i+1:]) {
			rest = other.unexplained(l, rest)
		}
		if len(rest) == len(left) {
			rules = slices.Delete(rules, i, i+1)
		} else {
			i++
		}
	}
	return rules
}

func seatsOf(l *Log) (seats []seat) {
	lastIn := make([]int32, l.keys.count())
	for _, p := range l.parts {
		for row := p.from; row < p.to; row++ {
			if key := l.key.At(row); key != none && lastIn[key] != int32(p.to) {
				lastIn[key] = int32(p.to)
				seats = append(seats, seat{int32(key), p.number})
			}
		}
	}
	return seats
}

// unexplained removes the seats that the rule explains.
func (r rule) unexplained(l *Log, seats []seat) []seat {
	hash := partitioners.Hasher(r.partitioner)
	return slices.DeleteFunc(seats, func(s seat) bool {
		return hash(l.keys.at(int(s.key)), r.partitions) == int(s.partition)
	})
}

func bestRule(l *Log, seats []seat, chosen []rule) (best rule, found bool) {
	size := min(len(seats), sampleSize)
	sample := make([]seat, size)
	for i := range sample {
		sample[i] = seats[i*len(seats)/size]
	}
	counts := countsToTry(l)
	names := partitioners.Names()
	bestMargin := 0.0
	for _, name := range names {
		for _, count := range counts {
			// A number of partitions that is known already is one guess, and not one of many.
			guesses := len(names) * len(counts)
			hasCount := func(r rule) bool { return r.partitions == count }
			if count == l.partitionCount() || slices.ContainsFunc(chosen, hasCount) {
				guesses = 1
			}
			candidate := rule{name, count}
			if margin := candidate.evidence(l, sample) - math.Log(float64(odds*guesses)); margin > bestMargin {
				best = candidate
				bestMargin = margin
			}
		}
	}
	return best, bestMargin > 0
}

// countsToTry goes past the highest partition of a dump, which may lack some.
func countsToTry(l *Log) (counts []int) {
	own := l.partitionCount()
	highest := own
	if l.Partitions == 0 {
		highest = max(2*own, 64)
	}
	for count := 2; count <= min(highest, maxTried); count++ {
		counts = append(counts, count)
	}
	if own > maxTried {
		counts = append(counts, own)
	}
	return counts
}

// evidence is minus the logarithm of the chance that a rule fits so many seats by luck, by Chernoff's bound.
func (r rule) evidence(l *Log, seats []seat) float64 {
	hash := partitioners.Hasher(r.partitioner)
	var tried, hits float64
	for _, s := range seats {
		if int(s.partition) >= r.partitions {
			continue
		}
		tried++
		if hash(l.keys.at(int(s.key)), r.partitions) == int(s.partition) {
			hits++
		}
	}
	luck := 1 / float64(r.partitions)
	if hits <= luck*tried || hits < leastShare*tried {
		return 0
	}
	evidence := hits * math.Log(hits/tried/luck)
	if misses := tried - hits; misses > 0 {
		evidence += misses * math.Log(misses/tried/(1-luck))
	}
	return evidence
}
