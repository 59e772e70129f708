package reports

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
)

const (
	// nightsShown is how far back the grid, the trends and the search for flaky scenarios go.
	nightsShown = 14
	// namesShown bounds the scenarios that the top of a page names for one state.
	namesShown = 6
	editsShown = 3
	dayFormat  = "2 January 2006"
)

// The states of a scenario across nights. One that goes on as expected has none.
const (
	newlyFailing       = "newly failing"
	stillFailing       = "still failing"
	flaky              = "flaky"
	fixed              = "fixed"
	noVerdict          = "no verdict"
	missingTonight     = "missing"
	noLongerRun        = "no longer run"
	failedAndNoVerdict = "no verdict since it failed"
)

// states has a badge for each, the most pressing first.
var states = []badge{
	{"✗", newlyFailing, "bad", ""}, {"~", flaky, "unsure", ""}, {"✗", stillFailing, "bad", ""},
	{"✗", failedAndNoVerdict, "bad", ""}, {"∅", missingTonight, "error", ""}, {"·", noVerdict, "unsure", ""},
	{"↓", noLongerRun, "unsure", ""}, {"✓", fixed, "good", ""},
}

// nightsView compares a suite with those before it.
type nightsView struct {
	Count    int
	From, To string
	News     []newsView
	// Edits names the scenarios with news whose settings are not those of their last verdict.
	Edits []string
	// Changed has the rows that have a state, and Steady the others.
	Changed, Steady gridView
	// Gaps says which nights are incomplete, and where some seem to be missing.
	Gaps []string
}

// newsView names the scenarios in one state. Some is Names with only the first few.
type newsView struct {
	Badge       badge
	Names, Some string
}

// gridView has a column for each night, the oldest first.
type gridView struct {
	Nights []nightView
	Rows   []gridRow
	Legend []badge
}

type nightView struct {
	// Hour is given only where two nights have one date.
	Day, Month, Hour, Date string
	// AfterGap says that a night seems to be missing before this one.
	AfterGap bool
}

type gridRow struct {
	Name string
	// State has no Word if the scenario goes on as expected.
	State                badge
	Cells                []mark
	Throughput, Recovery trend
}

// mark is an outcome in a grid. Label says in words what it stands for, and Href leads to its run, if that is stored.
type mark struct {
	Badge       badge
	Label, Href string
}

func viewNights(s Suite, pageOf linker) *nightsView {
	if len(s.Earlier) == 0 {
		return nil
	}
	suites := append(slices.Clone(s.Earlier[max(len(s.Earlier)-nightsShown+1, 0):]), s)
	v := &nightsView{Count: len(suites), From: day(suites[0].Started), To: day(s.Started)}
	v.Changed.Nights, v.Gaps = viewDates(suites)
	v.Steady.Nights = v.Changed.Nights

	named := setupNamer(s)
	for _, t := range trackSubjects(suites) {
		row := gridRow{Name: named(joined(" @", t.Scenario, t.Kafka), t.Setup)}
		row.Throughput, row.Recovery = t.trends()
		for i := range t.nights {
			b, shown := t.badge(i)
			label := v.Changed.Nights[i].Date + ": " + b.Word
			row.Cells = append(row.Cells, mark{b, label, pageOf(shown)})
		}
		state := t.state()
		if at := slices.IndexFunc(states, func(b badge) bool { return b.Word == state }); at >= 0 {
			row.State = states[at]
			v.Changed.add(row)
			if edits := t.edits(); len(edits) > 0 && len(v.Edits) < editsShown {
				v.Edits = append(v.Edits, row.Name+" has other settings than before: "+listed(edits, editsShown)+".")
			}
		} else {
			v.Steady.add(row)
		}
	}
	slices.SortStableFunc(v.Changed.Rows, func(a, b gridRow) int {
		return cmp.Compare(slices.Index(states, a.State), slices.Index(states, b.State))
	})
	v.News = viewNews(v.Changed.Rows)
	return v
}

func day(t time.Time) string { return t.UTC().Format(dayFormat) }

func (g *gridView) add(row gridRow) {
	g.Rows = append(g.Rows, row)
	for _, cell := range row.Cells {
		if !slices.Contains(g.Legend, cell.Badge) {
			g.Legend = append(g.Legend, cell.Badge)
		}
	}
}

func viewNews(rows []gridRow) (news []newsView) {
	for _, state := range states {
		var names []string
		for _, row := range rows {
			if row.State == state {
				names = append(names, row.Name)
			}
		}
		some := strings.Join(names[:min(len(names), namesShown)], ", ")
		if len(names) > namesShown {
			some += " and " + number(len(names)-namesShown) + " more"
		}
		if names != nil {
			news = append(news, newsView{state, strings.Join(names, ", "), some})
		}
	}
	return news
}

// viewDates takes a night for missing where two are nearly twice as far apart as usual, and nearly two days at least.
func viewDates(suites []Suite) (nights []nightView, gaps []string) {
	var pauses []float64
	for i, s := range suites[1:] {
		pauses = append(pauses, s.Started.Sub(suites[i].Started).Hours())
	}
	usual := max(median(pauses), 24)
	for i, s := range suites {
		at := s.Started.UTC()
		n := nightView{Day: at.Format("2"), Month: at.Format("Jan"), Date: day(at)}
		if i > 0 && day(suites[i-1].Started) == n.Date || i+1 < len(suites) && day(suites[i+1].Started) == n.Date {
			n.Hour, n.Date = at.Format("15")+"h", dated(at)
		}
		if i > 0 && pauses[i-1] >= 1.75*usual {
			n.AfterGap = true
			gaps = append(gaps, fmt.Sprintf("No night is stored between %s and %s.", day(suites[i-1].Started), day(at)))
		}
		if s.Incomplete != "" {
			gaps = append(gaps, fmt.Sprintf("The night of %s is incomplete: %s.", n.Date, escape(s.Incomplete)))
		}
		nights = append(nights, n)
	}
	return nights, gaps
}
