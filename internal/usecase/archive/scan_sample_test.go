package archive

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/ordeal-harness/ordeal/checker/topiccheck"
	"github.com/ordeal-harness/ordeal/history/dump/dumptest"
	"github.com/ordeal-harness/ordeal/internal/usecase/scan"
	"github.com/ordeal-harness/ordeal/internal/util/partitioners"
	"github.com/ordeal-harness/ordeal/reports"
)

const scannedDump = "orders.json"

// aScan is of a topic that grew, with a gap, a repeat, an inversion and a tombstone, and of an output that lags.
func aScan(t *testing.T, dir string) string {
	hash := partitioners.Hasher(partitioners.Murmur2)
	var input, output []byte
	var offsets [4]int64
	for i := range 1200 {
		n := i
		if other, changed := map[int]int{100: 140, 140: 100, 241: 201, 302: 262}[i]; changed {
			n = other
		}
		r := &kgo.Record{Topic: "orders", Key: fmt.Appendf(nil, "<b>customer-%d", n%40),
			Timestamp: night(0).Add(time.Duration(i) * time.Second),
			Value:     fmt.Appendf(nil, `{"id":"7e77422f-0a8a-4436-8b5d-%012d","seq":%d}`, n, n/40)}
		if n%40 == 0 {
			r.Key = []byte(longName)
		}
		if i == 400 {
			r.Value = nil
		}
		r.Partition = int32(hash(r.Key, 2+2*(i/600)))
		r.Offset = offsets[r.Partition]
		offsets[r.Partition]++
		input = dumptest.AppendKcat(input, r)
		if i < 1198 {
			output = dumptest.AppendConsole(output, r)
		}
	}
	request := scan.Request{
		Files: []string{filepath.Join(dir, scannedDump)}, Against: filepath.Join(dir, "enriched.txt"),
		Fields: scan.Fields{IDPath: "id", SeqPath: "seq"}, Status: func(string) {},
		Options: topiccheck.Options{Examples: 3, Partitions: 8},
	}
	must(t, os.WriteFile(request.Files[0], input, 0o666))
	must(t, os.WriteFile(request.Against, output, 0o666))
	result, err := scan.Run(t.Context(), request)
	must(t, err)
	must(t, reports.WriteScan(dir, result))
	return "report.html"
}

func scanFigures(t *testing.T, dir string) []string {
	var r topiccheck.Result
	decode(t, &r, dir, "result.json")
	n := humanize.Comma
	figures := []string{
		strings.ToUpper(r.Verdict), n(r.Counts.Records) + ", with " + n(r.Counts.Keys) + " keys", "grew from 2 to 4",
		n(r.Against.Arrived) + " of the input's ids", "would move " + n(r.Resize.Moved),
	}
	for _, a := range append(r.Anomalies, r.Suggested...) {
		figures = append(figures, a.Kind+" ×"+n(a.Count), a.Examples[0].Summary)
	}
	for _, p := range r.Placement {
		figures = append(figures, fmt.Sprintf("over %d partitions: %s records", p.Partitions, n(p.Records)))
	}
	return figures
}
