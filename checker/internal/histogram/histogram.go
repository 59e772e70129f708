package histogram

import (
	"math"
	"math/bits"
)

// Each power of two has 1<<precision buckets, so a quantile is off by under 2%.
const precision = 6

// Histogram counts fewer than 2^31 values that are not negative. The zero value is empty.
type Histogram struct {
	buckets    []int32
	count, max int64
}

// Add counts a value.
func (h *Histogram) Add(value int64) { h.AddMany(value, 1) }

// AddMany counts a value so many times.
func (h *Histogram) AddMany(value, times int64) {
	value = max(value, 0)
	shift := max(bits.Len64(uint64(value))-precision-1, 0)
	bucket := shift<<precision + int(value>>shift)
	if bucket >= len(h.buckets) {
		h.grow(bucket + 1)
	}
	h.buckets[bucket] += int32(times)
	h.count += times
	h.max = max(h.max, value)
}

// Merge counts the values of another histogram.
func (h *Histogram) Merge(other *Histogram) {
	h.grow(len(other.buckets))
	for bucket, count := range other.buckets {
		h.buckets[bucket] += count
	}
	h.count += other.count
	h.max = max(h.max, other.max)
}

func (h *Histogram) grow(buckets int) {
	h.buckets = append(h.buckets, make([]int32, max(buckets-len(h.buckets), 0))...)
}

// Count returns how many values it has.
func (h *Histogram) Count() int64 { return h.count }

// Max returns the highest value, or 0.
func (h *Histogram) Max() int64 { return h.max }

// Quantile returns the lowest value of the bucket that holds a share of the values, or 0.
func (h *Histogram) Quantile(share float64) int64 {
	rank := int64(math.Ceil(share * float64(h.count)))
	for bucket, count := range h.buckets {
		rank -= int64(count)
		if rank <= 0 {
			shift := max(bucket>>precision-1, 0)
			return int64(bucket-shift<<precision) << shift
		}
	}
	return 0
}
