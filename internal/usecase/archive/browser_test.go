package archive

import (
	"context"
	_ "embed"
	"fmt"
	"math"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	"github.com/ordeal-harness/ordeal/internal/util/testenv"
)

//go:embed testdata/inspect.js
var inspect string

// setting is a screen, or a sheet of paper.
type setting struct {
	name, scheme string
	// width is in CSS pixels. On paper it is what the page's margins of 12 mm leave.
	width int64
	// inches is the paper's size, or zero.
	inches [2]float64
}

var settings = []setting{
	{name: "390-light", scheme: "light", width: 390},
	{name: "390-dark", scheme: "dark", width: 390},
	{name: "1280-light", scheme: "light", width: 1280},
	{name: "1280-dark", scheme: "dark", width: 1280},
	{name: "A4", scheme: "dark", width: 703, inches: [2]float64{8.27, 11.69}},
	{name: "Letter", scheme: "light", width: 725, inches: [2]float64{8.5, 11}},
}

// TestPagesInABrowser opens each of samples in each setting. With ORDEAL_PICTURES, it saves them in that folder.
func TestPagesInABrowser(t *testing.T) {
	b := startBrowser(t)
	for _, s := range samples {
		t.Run(s.name, func(t *testing.T) {
			// A page must work after its folder has been moved.
			written, moved := t.TempDir(), filepath.Join(t.TempDir(), "moved #1")
			name := s.write(t, written)
			must(t, os.Rename(written, moved))
			path := filepath.Join(moved, name)
			has(t, b.open(t, path), figuresOf(t, path)...)
			for _, setting := range settings {
				b.look(t, s.name, setting)
			}
		})
	}
}

type browser struct {
	tab context.Context

	mu                   sync.Mutex
	requests, complaints []string
}

func startBrowser(t *testing.T) *browser {
	chromium, err := exec.LookPath("chromium")
	testenv.Require(t, "chromium on the PATH", err)
	ctx, cancel := context.WithTimeout(context.WithoutCancel(t.Context()), 20*time.Minute)
	t.Cleanup(cancel)
	ctx, closeBrowser := chromedp.NewExecAllocator(ctx, append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(chromium), chromedp.NoSandbox, chromedp.WSURLReadTimeout(2*time.Minute),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND"))...)
	t.Cleanup(closeBrowser)
	ctx, closeTab := chromedp.NewContext(ctx)
	t.Cleanup(closeTab)

	b := &browser{tab: ctx}
	chromedp.ListenTarget(ctx, func(event any) {
		b.mu.Lock()
		defer b.mu.Unlock()
		switch e := event.(type) {
		case *network.EventRequestWillBeSent:
			if !strings.HasPrefix(e.Request.URL, "data:") {
				b.requests = append(b.requests, e.Request.URL)
			}
		case *log.EventEntryAdded:
			b.complaints = append(b.complaints, e.Entry.Text)
		}
	})
	return b
}

// open loads a page, which must need no other file, and whose links must resolve. It returns what the page says.
func (b *browser) open(t *testing.T, path string) (text string) {
	var links []string
	address := (&url.URL{Scheme: "file", Path: path}).String()
	must(t, chromedp.Run(b.tab,
		chromedp.EmulateViewport(1280, 844),
		emulation.SetEmulatedMedia().WithMedia("screen"),
		chromedp.Navigate(address),
		chromedp.Evaluate(`document.querySelectorAll("details").forEach(d => d.open = true)`, nil),
		chromedp.Evaluate(`document.body.innerText`, &text),
		chromedp.Evaluate(`[...document.links].filter(a => !a.getAttribute("href").startsWith("#") ||
			!document.getElementById(a.hash.slice(1))).map(a => a.href)`, &links),
	))
	for _, link := range links {
		target, err := url.Parse(link)
		must(t, err)
		if _, err := os.Stat(target.Path); err != nil || target.Scheme != "file" || target.Path == path {
			t.Errorf("it links to %s", link)
		}
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if len(links) == 0 || len(b.complaints) > 0 || len(b.requests) != 1 {
		t.Errorf("it has %d links, makes the requests %q, and gets the complaints %q",
			len(links), b.requests, b.complaints)
	}
	b.requests, b.complaints = nil, nil
	return strings.Join(strings.Fields(text), " ")
}

// look lays the open page out for a setting. Paper is white even where the screen is dark.
func (b *browser) look(t *testing.T, sample string, s setting) {
	onPaper := s.inches[0] > 0
	media := map[bool]string{true: "print", false: "screen"}[onPaper]
	var faults []string
	var background string
	must(t, chromedp.Run(b.tab,
		chromedp.EmulateViewport(s.width, 844),
		emulation.SetEmulatedMedia().WithMedia(media).
			WithFeatures([]*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: s.scheme}}),
		chromedp.Evaluate(inspect, &faults),
		chromedp.Evaluate(`getComputedStyle(document.body).backgroundColor`, &background),
	))
	if white := background == "rgb(255, 255, 255)"; white != (onPaper || s.scheme == "light") {
		faults = append(faults, "its background is "+background)
	}
	if len(faults) > 0 {
		t.Errorf("%s:\n%s", s.name, strings.Join(faults, "\n"))
	}

	var picture []byte
	name, pictures := fmt.Sprint(sample, "-", s.name), os.Getenv("ORDEAL_PICTURES")
	switch {
	case onPaper:
		name, picture = name+".pdf", b.print(t, s)
	case pictures != "":
		name += ".png"
		must(t, chromedp.Run(b.tab, chromedp.FullScreenshot(&picture, 100)))
	}
	if pictures != "" {
		must(t, os.WriteFile(filepath.Join(pictures, name), picture, 0o666))
	}
}

var mediaBox = regexp.MustCompile(`/MediaBox \[0 0 ([\d.]+) `)

func (b *browser) print(t *testing.T, s setting) (pdf []byte) {
	must(t, chromedp.Run(b.tab, chromedp.ActionFunc(func(ctx context.Context) (err error) {
		pdf, _, err = page.PrintToPDF().WithPaperWidth(s.inches[0]).WithPaperHeight(s.inches[1]).Do(ctx)
		return err
	})))
	sheets := mediaBox.FindAllSubmatch(pdf, -1)
	if len(sheets) == 0 || slices.ContainsFunc(sheets, func(match [][]byte) bool {
		points, _ := strconv.ParseFloat(string(match[1]), 64)
		return math.Abs(points-72*s.inches[0]) > 2
	}) {
		t.Errorf("it does not print on %s: %q", s.name, sheets)
	}
	return pdf
}
