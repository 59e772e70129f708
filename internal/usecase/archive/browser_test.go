package archive

import (
	"context"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"github.com/ordeal-harness/ordeal/internal/util/testenv"
	"github.com/ordeal-harness/ordeal/reports"
)

// pages returns a folder with two nights on two versions, and its pages.
func pages(t *testing.T) []string {
	root := t.TempDir()
	for i, name := range []string{"first", "second"} {
		dir := filepath.Join(root, name)
		must(t, os.Rename(suiteCopy(t), dir))
		p, err := load(dir, ".")
		must(t, err)
		p.Started = p.Started.Add(time.Duration(i) * 24 * time.Hour)
		other := p.Entries[i]
		other.Kafka, other.Status = "4.0.1", reports.Unexpected
		p.Entries = append(p.Entries, other)
		must(t, reports.RewriteSuite(dir, p.Suite, true))
	}
	_, err := Rewrite(root)
	must(t, err)
	runs, _ := filepath.Glob(filepath.Join(root, "second", "*", "report.html"))
	return append(runs, filepath.Join(root, "index.html"))
}

func TestPagesInABrowser(t *testing.T) {
	chromium, err := exec.LookPath("chromium")
	testenv.Require(t, "chromium on the PATH", err)
	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
	defer cancel()
	ctx, closeBrowser := chromedp.NewExecAllocator(ctx, append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(chromium), chromedp.NoSandbox, chromedp.WSURLReadTimeout(2*time.Minute),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND"))...)
	defer closeBrowser()
	ctx, closeTab := chromedp.NewContext(ctx)
	defer closeTab()

	var mu sync.Mutex
	var requests, complaints []string
	chromedp.ListenTarget(ctx, func(event any) {
		mu.Lock()
		defer mu.Unlock()
		switch e := event.(type) {
		case *network.EventRequestWillBeSent:
			requests = append(requests, e.Request.URL)
		case *log.EventEntryAdded:
			complaints = append(complaints, e.Entry.Text)
		case *runtime.EventExceptionThrown:
			complaints = append(complaints, e.ExceptionDetails.Text)
		}
	})
	all := pages(t)
	for _, page := range all {
		for _, scheme := range []string{"light", "dark"} {
			var width, scripts int
			var links []string
			var background string
			media := []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}
			must(t, chromedp.Run(ctx,
				chromedp.EmulateViewport(390, 844),
				emulation.SetEmulatedMedia().WithFeatures(media),
				chromedp.Navigate("file://"+page),
				chromedp.Evaluate(`document.querySelectorAll("details").forEach(d => d.open = true)`, nil),
				chromedp.Evaluate(`document.documentElement.scrollWidth`, &width),
				chromedp.Evaluate(`document.scripts.length`, &scripts),
				chromedp.Evaluate(`getComputedStyle(document.body).backgroundColor`, &background),
				chromedp.Evaluate(`[...document.links].map(a => a.href)`, &links),
			))
			white := background == "rgb(255, 255, 255)"
			if width > 390 || scripts > 0 || len(links) == 0 || white != (scheme == "light") {
				t.Errorf("%s in %s: %d px wide, %d scripts, %d links, on %s",
					page, scheme, width, scripts, len(links), background)
			}
			for _, link := range links {
				target, err := url.Parse(link)
				must(t, err)
				if _, err := os.Stat(target.Path); err != nil || target.Scheme != "file" {
					t.Errorf("%s links to %s", page, link)
				}
			}
		}
	}
	mu.Lock()
	defer mu.Unlock()
	requests = slices.DeleteFunc(requests, func(address string) bool { return strings.HasPrefix(address, "data:") })
	if len(complaints) > 0 || len(requests) != 2*len(all) {
		t.Errorf("each visit must make one request and no complaint: %q %q", requests, complaints)
	}
}
