package reports

import (
	"cmp"
	"fmt"
	"slices"
)

// The measures of a diagram, which fit a phone.
const (
	diagramLeft = 22
	boxWidth    = 160
	boxHeight   = 62
	boxGap      = 12
	laneGap     = 30
	boxLetters  = 26
)

// diagram follows one or two records down through the lanes: producer, log, consumer and sink.
// Within a lane the earlier stands on the left, so a reordering is a crossing of lines.
type diagram struct {
	Width, Height int
	Lanes         []diagramLane
	Boxes         []box
	Lines         []line
	// Marked says what the marked boxes show. It is empty if none is marked.
	Marked string
	// Order says how to read a lane that has two boxes.
	Order string
}

type diagramLane struct {
	Name      string
	Y, Middle int
}

type box struct {
	X, Y             int
	Title, Who, When string
	// Detail is a last line, which may be empty.
	Detail          string
	Marked, Missing bool
}

// Rows returns the title and the lines below it, each with its baseline.
func (b box) Rows() (rows []boxRow) {
	texts := slices.DeleteFunc([]string{b.Who, b.When, b.Detail}, func(text string) bool { return text == "" })
	for i, text := range append([]string{when(b.Marked, "✗ ") + b.Title}, texts...) {
		rows = append(rows, boxRow{text, boxHeight/2 + 4 + 13*i - 13*len(texts)/2})
	}
	return rows
}

type boxRow struct {
	Text string
	Y    int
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
func stops(kind string, r followed, places placeNames, digits int) (path [sinkLane + 1]*stop) {
	title := r.name()
	timed := func(who, verb string, time *float64) *stop {
		if time == nil {
			return nil
		}
		return &stop{box{Title: title, Who: who, When: fmt.Sprintf("%s at %.*f s", verb, digits, *time)}, *time}
	}
	key := when(r.Key != "", "key "+r.Key)
	path[producerLane] = timed(r.first().Producer, "sent", r.first().Sent)
	path[consumerLane] = timed(r.Consumer, "polled", r.Polled)
	verb := cmp.Or(when(r.unordered, "found"), when(r.output != "", "seen"), "processed")
	path[sinkLane] = timed(key, verb, r.Processed)
	if path[sinkLane] != nil {
		path[sinkLane].Detail = r.output
	}
	p := partitionOf(r.Record)
	place := endOf(escape(places.short(p)), longestRowName) + when(r.Offset >= 0, fmt.Sprintf(", offset %d", r.Offset))
	if r.Partition >= 0 {
		b := box{Title: title, Who: places.topic(p), When: place}
		b.Detail = when(r.Origin != nil, fmt.Sprintf("passed on as record %d", r.ID))
		path[logLane] = &stop{b, float64(r.Offset)}
	}
	switch kind {
	case "lost-write", "unseen":
		missing := &stop{box: box{Title: "missing", Who: "not in the log", Missing: true}}
		if kind == "unseen" {
			missing.Who = "never read"
		}
		if r.Offset >= 0 {
			missing.When, missing.Detail = "it was at", place
		}
		path[logLane] = missing
	case "lost-delivery":
		path[sinkLane] = &stop{box: box{Title: "missing", Who: key, When: "never processed", Missing: true}}
	}
	return path
}

// marks returns the lane in which a kind of anomaly shows, and what is to be seen there. The lane is -1 if the records'
// paths do not show it.
func marks(kind string, records []followed) (lane int, meaning string) {
	two := len(records) == 2
	switch {
	case kind == "lost-write":
		return logLane, "the record is missing"
	case kind == "unseen":
		return logLane, "nobody read the record"
	case kind == "duplicate-write" && two:
		return logLane, "one record is there twice"
	case (kind == "write-reorder" || kind == "not-linearizable") && two && records[0].Offset != records[1].Offset:
		return logLane, "the log has the later record first"
	case (kind == "key-reorder" || kind == "total-reorder") && two:
		return sinkLane, "the lines have crossed: the later record took effect first"
	case kind == "lost-delivery":
		return sinkLane, "the record never took effect"
	case kind == "redelivery" && two && records[0].Processed == nil:
		return logLane, "one record has two outputs"
	case kind == "redelivery":
		return sinkLane, "one record took effect twice"
	case kind == "wrong-effect":
		return sinkLane, "the record's effect is wrong"
	case kind == "aborted-read" || kind == "uncommitted-read" || kind == "phantom":
		return consumerLane, "the consumer should not have got this"
	case kind == "poll-skip":
		return consumerLane, "the consumer passed over a record"
	case kind == "poll-rewind":
		return consumerLane, "the consumer went back"
	}
	return -1, ""
}

// drawRecords returns nil if there is no record to follow. In a service, the log is its input and the sink its effect.
func drawRecords(kind string, inService bool, records []followed, places placeNames) *diagram {
	records = records[:min(len(records), 2)]
	if len(records) == 0 {
		return nil
	}
	var paths [][sinkLane + 1]*stop
	for _, r := range records {
		paths = append(paths, stops(kind, r, places, digits(records)))
	}
	names := []string{"producer", "log", "consumer", "sink"}
	if inService {
		names[logLane], names[sinkLane] = "input", "effect"
	}
	marked, meaning := marks(kind, records)
	d := &diagram{Width: diagramLeft + 2*boxWidth + boxGap + 2}
	last := make([]*box, len(paths))
	for lane, name := range names {
		var here []int // the records in this lane, from the left
		for i, path := range paths {
			if path[lane] != nil {
				here = append(here, i)
			}
		}
		if len(here) == 0 {
			continue
		}
		ordered := lane != logLane || partitionOf(records[0].Record) == partitionOf(records[len(records)-1].Record)
		slices.SortStableFunc(here, func(a, b int) int {
			if !ordered && last[a] != nil && last[b] != nil { // two partitions have no order
				return cmp.Compare(last[a].X, last[b].X)
			}
			return cmp.Compare(paths[a][lane].order, paths[b][lane].order)
		})
		shared := len(here) == 2 && paths[0][lane].box == paths[1][lane].box
		if len(here) == 2 && !shared && !ordered {
			d.Order = "Earlier is to the left, except in the " + name + ": two partitions have no order."
		} else if len(here) == 2 && !shared {
			d.Order = cmp.Or(d.Order, "In each lane, earlier is to the left.")
		}
		if lane == marked {
			d.Marked = meaning
		}
		y := 2 + len(d.Lanes)*(boxHeight+laneGap)
		d.Lanes = append(d.Lanes, diagramLane{name, y, y + boxHeight/2})
		d.Height = y + boxHeight + 2
		for column, i := range here {
			b := paths[i][lane].box
			b.Who = endOf(escape(b.Who), boxLetters)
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
