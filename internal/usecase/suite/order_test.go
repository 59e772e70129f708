package suite

import (
	"testing"

	"github.com/ordeal-harness/ordeal/reports"
)

func TestEntriesAreToldInTheOrderOfThePlan(t *testing.T) {
	entries := []reports.Entry{
		{Scenario: "a"}, {Scenario: "b", Status: reports.Skipped}, {Scenario: "c"}, {Scenario: "d"}, {Scenario: "e"},
	}
	told := ""
	order := newInOrder(entries, func(e reports.Entry) { told += e.Scenario })
	for _, place := range []int{4, 2, 0} {
		order.ended(place)
		told += " "
	}
	order.flush()
	if told != "  abc e" {
		t.Errorf("%q", told)
	}
}
