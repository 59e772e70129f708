package topiccheck

import (
	"fmt"
	"slices"

	"github.com/dustin/go-humanize"
)

// logLines is how many lines of its own log a tool may print, beyond one for each partition, however few the records.
const logLines = 50

// inputReasons says why too little of a topic was read for it to pass.
func inputReasons(name string, t Topic, l *Log) (reasons []string) {
	unreadable, all := t.Counts.Unreadable, t.Counts.Records
	for _, source := range t.Sources {
		unreadable += source.DamagedLines
		all += source.DamagedLines
		if source.OtherLines > max(source.Records, logLines+int64(t.Counts.Partitions)) {
			reasons = append(reasons, fmt.Sprintf("%s has more lines that are no record than records: %s in %s. "+
				"If they are only a log, take them out.", name, humanize.Comma(source.OtherLines), source.Name))
		}
		if source.Incomplete != "" {
			reasons = append(reasons, name+" was not read to its end: "+source.Incomplete+".")
		}
	}
	switch {
	case all == 0:
		reasons = append(reasons, name+" has no record in the time that was scanned.")
	case 2*unreadable > all:
		reason := fmt.Sprintf("%s is mostly unreadable: %s of %s records are damaged, or lack what the scan looks for.",
			name, humanize.Comma(unreadable), humanize.Comma(all))
		lacksKeys := slices.ContainsFunc(t.Unreadable, func(u Unreadable) bool { return u.Kind == NoEntity.String() })
		if lacksKeys && l.entities == l.keys {
			reason += " If a field says what the numbers count for, give --key-path."
		}
		reasons = append(reasons, reason)
	case t.Counts.Unreadable > 0:
		if numbers := unreadablePartitions(l); len(numbers) > 0 {
			reasons = append(reasons, fmt.Sprintf("%s is mostly unreadable in the partitions %v: "+
				"their records lack what the scan looks for.", name, numbers))
		}
	}
	if l.HugeSeqs > 0 {
		reasons = append(reasons, fmt.Sprintf("%s has sequence numbers that are too large to compare, in %s of its "+
			"records. They must be signed integers of 64 bits.", name, humanize.Comma(l.HugeSeqs)))
	}
	return reasons
}

// unreadablePartitions has those in which most records lack a field. Tombstones do not count: they are meant to.
func unreadablePartitions(l *Log) (numbers []int32) {
	for _, p := range l.parts {
		lacking := 0
		for row := p.from; row < p.to; row++ {
			if flaw := l.flaw(row); flaw != NoFlaw && flaw != NullValue {
				lacking++
			}
		}
		if 2*lacking > p.to-p.from {
			numbers = append(numbers, p.number)
		}
	}
	return numbers
}
