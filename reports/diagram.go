package reports

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/ordeal-harness/ordeal/checker"
)

// The measures of a diagram, which fit a phone.
const (
	diagramLeft = 22
	boxWidth    = 160
	boxHeight   = 50
	boxGap      = 12
	laneGap     = 34
	boxLetters  = 26
)

// diagram follows one or two records down through the lanes: producer, log, consumer and sink.
// Within a lane the earlier stands on the left, so a reordering is a crossing of lines.
type diagram struct {
	Width, Height int
	Lanes         []diagramLane
	Boxes         []box
	Lines         []line
	// Marked says what the marked boxes show.
	Marked string
}

type diagramLane struct {
	Name      string
	Y, Middle int
}

type box struct {
	X, Y             int
	Title, Who, When string
	Marked, Missing  bool
}

// Centre is where the box's text and lines are anchored.
func (b box) Centre() int { return b.X + boxWidth/2 }

type line struct {
	X1, Y1, X2, Y2 int
	// Second marks the second record's, which is dashed.
	Second bool
}

// stop is what one record did in one lane.
type stop struct {
	box
	// order places it in its lane.
	order float64
}

// The lanes.
const (
	producerLane = iota
	logLane
	consumerLane
	sinkLane
)

// stops returns a record's path through the lanes. It has nil for one that it did not reach.
func stops(kind string, r checker.Record) (path [sinkLane + 1]*stop) {
	title := fmt.Sprintf("record %d", r.ID)
	timed := func(who, verb string, time *float64) *stop {
		if time == nil {
			return nil
		}
		return &stop{box{Title: title, Who: who, When: fmt.Sprintf("%s at %.3f s", verb, *time)}, *time}
	}
	key := joined(" ", "key", r.Key)
	path[producerLane] = timed(r.Producer, "sent", r.Sent)
	path[consumerLane] = timed(r.Consumer, "polled", r.Polled)
	path[sinkLane] = timed(key, "processed", r.Processed)
	if r.Partition >= 0 {
		b := box{Title: title, Who: fmt.Sprintf("partition %d", r.Partition), When: fmt.Sprintf("offset %d", r.Offset)}
		path[logLane] = &stop{b, float64(r.Offset)}
	}
	switch kind {
	case "lost-write", "unseen":
		missing := &stop{box: box{Title: "missing", Who: "not in the final read", Missing: true}}
		if kind == "unseen" {
			missing.Who = "never read"
		}
		if r.Offset >= 0 {
			missing.When = fmt.Sprintf("was partition %d, offset %d", r.Partition, r.Offset)
		}
		path[logLane] = missing
	case "lost-delivery":
		path[sinkLane] = &stop{box: box{Title: "missing", Who: key, When: "never processed", Missing: true}}
	}
	return path
}

// marks returns the lane in which a kind of anomaly shows, and what is to be seen there.
func marks(kind string) (lane int, meaning string) {
	switch kind {
	case "lost-write", "unseen":
		return logLane, "the record is missing"
	case "duplicate-write":
		return logLane, "one record is there twice"
	case "write-reorder", "not-linearizable":
		return logLane, "the lines cross: the log has the later record first"
	case "key-reorder", "total-reorder":
		return sinkLane, "the lines have crossed: the later record took effect first"
	case "lost-delivery":
		return sinkLane, "the record never took effect"
	case "redelivery":
		return sinkLane, "one record took effect twice"
	case "aborted-read", "uncommitted-read", "phantom", "poll-skip", "poll-rewind":
		return consumerLane, "the consumer should not have got this"
	}
	return logLane, "the records that the example is about"
}

// drawRecords returns nil if there is no record to follow.
func drawRecords(kind string, records []checker.Record) *diagram {
	records = records[:min(len(records), 2)]
	if len(records) == 0 {
		return nil
	}
	var paths [][sinkLane + 1]*stop
	for _, r := range records {
		paths = append(paths, stops(kind, r))
	}
	marked, meaning := marks(kind)
	d := &diagram{Width: diagramLeft + 2*boxWidth + boxGap + 2, Marked: meaning}
	last := make([]*box, len(paths))
	for lane, name := range []string{"producer", "log", "consumer", "sink"} {
		var here []int // the records in this lane, from the left
		for i, path := range paths {
			if path[lane] != nil {
				here = append(here, i)
			}
		}
		if len(here) == 0 {
			continue
		}
		ordered := lane != logLane || records[0].Partition == records[len(records)-1].Partition
		slices.SortStableFunc(here, func(a, b int) int {
			if !ordered && last[a] != nil && last[b] != nil { // two partitions have no order
				return cmp.Compare(last[a].X, last[b].X)
			}
			return cmp.Compare(paths[a][lane].order, paths[b][lane].order)
		})
		shared := len(here) == 2 && paths[0][lane].box == paths[1][lane].box
		y := 2 + len(d.Lanes)*(boxHeight+laneGap)
		d.Lanes = append(d.Lanes, diagramLane{name, y, y + boxHeight/2})
		d.Height = y + boxHeight + 2
		for column, i := range here {
			b := paths[i][lane].box
			b.Who = shortened(escape(b.Who), boxLetters)
			b.Y = y
			b.Marked = lane == marked
			b.X = diagramLeft + column*(boxWidth+boxGap)
			if shared || len(here) == 1 {
				b.X = diagramLeft + (boxWidth+boxGap)/2
			}
			if from := last[i]; from != nil {
				d.Lines = append(d.Lines, line{from.Centre(), from.Y + boxHeight, b.Centre(), b.Y, i == 1})
			}
			last[i] = &b
			if !shared || column == 0 {
				d.Boxes = append(d.Boxes, b)
			}
		}
	}
	return d
}
