package dockerapi

import (
	"fmt"
	"time"

	"github.com/dustin/go-humanize"
	"golang.org/x/time/rate"
)

// progressInterval keeps the notes few enough for a CI log.
const progressInterval = 3 * time.Second

// pullProgress sums up the daemon's messages about each layer.
type pullProgress struct {
	name      string
	note      func(string)
	sometimes rate.Sometimes
	layers    map[string]layer
}

type layer struct {
	downloaded, size int64
	complete         bool
}

func newPullProgress(name string, note func(string)) *pullProgress {
	return &pullProgress{
		name: name, note: note, sometimes: rate.Sometimes{Interval: progressInterval}, layers: map[string]layer{},
	}
}

func (p *pullProgress) update(m streamMessage) {
	l := p.layers[m.ID]
	switch m.Status {
	case "Pulling fs layer":
	case "Downloading":
		l.downloaded = m.ProgressDetail.Current
		l.size = m.ProgressDetail.Total
	case "Download complete", "Extracting":
		l.downloaded = max(l.downloaded, l.size)
	case "Pull complete", "Already exists":
		l.complete = true
	default:
		return
	}
	p.layers[m.ID] = l
	if l.downloaded > 0 {
		p.sometimes.Do(p.report)
	}
}

// report gives no percentage: the daemon tells a layer's size only when its turn has come.
func (p *pullProgress) report() {
	var downloaded int64
	complete := 0
	for _, l := range p.layers {
		downloaded += l.downloaded
		if l.complete {
			complete++
		}
	}
	p.note(fmt.Sprintf("pulling %s: %s downloaded, %d of %d layers complete",
		p.name, humanize.Bytes(uint64(downloaded)), complete, len(p.layers)))
}
