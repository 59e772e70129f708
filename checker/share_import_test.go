package checker

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const sharedRecord = `"value":"%d","topic":"t","partition":0,"offset":%[1]d}` + "\n"

// shareOutput returns what a VerifiableShareConsumer prints. A step is `MILLISECOND got|accepted|failed OFFSET`.
func shareOutput(steps string) []byte {
	var text []byte
	for step := range strings.SplitSeq(steps, ";") {
		var when, offset int
		var verb string
		_, _ = fmt.Sscan(step, &when, &verb, &offset)
		head := fmt.Sprintf(`{"timestamp":%d,"name":`, 1_000_000+when)
		offsets := fmt.Sprintf(`"count":1,"partitions":[{"topic":"t","partition":0,"count":1,"offsets":[%d]}]`, offset)
		if verb != "got" {
			text = fmt.Appendf(text, `%s"offsets_acknowledged",%s,"success":%t}`+"\n",
				head, offsets, verb == "accepted")
			continue
		}
		text = fmt.Appendf(text, head+`"record_data",`+sharedRecord, offset)
		text = fmt.Appendf(text, `%s"records_consumed",%s}`+"\n", head, offsets)
	}
	return text
}

func TestVerifiableShareConsumers(t *testing.T) {
	const sent = `{"timestamp":1000000,"name":"producer_send_success",` + sharedRecord
	producer := fmt.Sprintf(sent, 0) + fmt.Sprintf(sent, 1) + fmt.Sprintf(sent, 2)
	const rest, late = "5 got 2; 6 got 1", "9000 got 2; 9001 got 1; 9002 got 0"
	const again = "violation accepted-redelivery=1"
	for name, c := range map[string]struct {
		consumers []string
		want      string
	}{
		"in any order":           {[]string{"1 got 2; 2 got 0; 3 got 1; 4 got 0; 5 accepted 0"}, "pass"},
		"another may have it":    {[]string{"1 got 0; 2 got 2"}, "inconclusive unseen=1"},
		"again after an accept":  {[]string{"1 got 0; 2 accepted 0; 3 got 0", rest}, again},
		"again after a failure":  {[]string{"1 got 0; 2 failed 0; 3 got 0; 4 accepted 0", rest}, "pass"},
		"the lock had run out":   {[]string{"1 got 0; 2000 accepted 0; 2001 got 0", rest}, "pass"},
		"fetched before":         {[]string{"1 got 0; 2 accepted 0", rest + "; 7 got 0"}, "pass"},
		"fetched long after one": {[]string{"1 got 0; 2 accepted 0", late}, again},
	} {
		files := [][]byte{[]byte(producer)}
		for _, steps := range c.consumers {
			files = append(files, shareOutput(steps))
		}
		var paths []string
		for i, text := range files {
			paths = append(paths, filepath.Join(t.TempDir(), fmt.Sprint(i, ".log")))
			if err := os.WriteFile(paths[i], text, 0o666); err != nil {
				t.Fatal(err)
			}
		}
		if got := summarize(judgeFiles(t, Options{}, paths...)); !strings.HasPrefix(got, c.want) {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
		if judgeFiles(t, Options{Order: "key"}, paths...).Verdict == Pass {
			t.Errorf("%s: a share group passes key order", name)
		}
	}
}
