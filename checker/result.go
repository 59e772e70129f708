package checker

import (
	"time"

	"github.com/ordeal-harness/ordeal/checker/causes"
	"github.com/ordeal-harness/ordeal/history"
	"github.com/ordeal-harness/ordeal/internal/util/racks"
)

// The verdicts.
const (
	// Pass means that the claim held, and that the history could have shown it broken.
	Pass = "pass"
	// Violation means that the history proves an anomaly that the claim forbids.
	Violation = "violation"
	// Inconclusive means neither. Result.Reasons says why.
	Inconclusive = "inconclusive"
)

// Result is the judgement of one history. Its JSON form is result.json. Times are seconds from
// the start of the history.
type Result struct {
	Version int    `json:"version"`
	Verdict string `json:"verdict"`
	// Reasons says what keeps the history from passing, other than forbidden anomalies.
	Reasons   []string        `json:"reasons,omitempty"`
	Scenario  string          `json:"scenario"`
	Seed      int64           `json:"seed"`
	Started   time.Time       `json:"started,omitzero"`
	Cluster   history.Cluster `json:"cluster"`
	Claim     history.Claim   `json:"claim"`
	Counts    Counts          `json:"counts"`
	Anomalies []Anomaly       `json:"anomalies"`
	// Risks are the forbidden anomalies that the settings leave open, and that the run did not hit.
	Risks []Risk `json:"risks"`
	// Incidents are failures that the run recovered from. They break no claim by themselves.
	Incidents   []Incident  `json:"incidents"`
	Checks      []Check     `json:"checks"`
	Faults      []Fault     `json:"faults"`
	Performance Performance `json:"price"`
	// Availability is nil for an imported history.
	Availability *Availability `json:"availability,omitempty"`
	// Racks repeats the header's, and FollowerReads has each partition that a follower was seen to serve.
	Racks         racks.Layout   `json:"racks,omitempty"`
	FollowerReads []FollowerRead `json:"follower_reads,omitempty"`
	// Effects has an entry for each effect of the user's service.
	Effects []Effect `json:"effects,omitempty"`
	// SendErrors are the errors that sends ended with most often, the most common first.
	SendErrors []SendError `json:"send_errors,omitempty"`
	// Settings, Rerun, Scopes and Groups repeat the history's header.
	Settings map[string]map[string]string `json:"settings,omitempty"`
	Rerun    []string                     `json:"rerun,omitempty"`
	Scopes   map[string]history.Scope     `json:"scopes,omitempty"`
	Groups   []history.Group              `json:"groups,omitempty"`
	// Clients describes the client libraries of the user's service, as the proxy saw them.
	Clients []causes.Client `json:"clients,omitempty"`
	// Problems are the Reasons that the harness recorded, in order, each with its code.
	Problems []Problem `json:"problems,omitempty"`
	// Unchecked says which guarantees could not be checked for some of the effects, and why.
	Unchecked []string `json:"unchecked,omitempty"`
	// Format is that of another tool, if the history was imported: one of history's Origin constants.
	Format string `json:"format,omitempty"`
	// HistoryVersion is the format version of the history that was judged.
	HistoryVersion int `json:"history_version"`
	// Timeline is for plots, and is not part of result.json.
	Timeline Timeline `json:"-"`
	// Pages are self-contained HTML pages that examples refer to, by file name.
	Pages map[string][]byte `json:"-"`
}

// Setting returns a setting of the brokers, the topic or the producers, or "".
func (r *Result) Setting(recordRef history.Role, name string) string {
	return r.header().Setting(recordRef, name)
}

// GroupSetting returns a setting of a group's consumers, or "".
func (r *Result) GroupSetting(group, name string) string {
	for _, g := range r.Groups {
		if g.Name == group {
			return r.Settings[g.Scope][name]
		}
	}
	return ""
}

// Problem is a reason, seen by the harness, why a run cannot pass.
type Problem struct {
	// Code is one of history's Problem constants. It is empty in a history of version 1.
	Code string `json:"code,omitempty"`
	Text string `json:"text"`
}

// Counts sizes a history.
type Counts struct {
	Events    int64 `json:"events"`
	Sent      int64 `json:"sent"`
	Acked     int64 `json:"acked"`
	Failed    int64 `json:"failed"`
	Unknown   int64 `json:"unknown"`
	Logged    int64 `json:"logged"`
	Polled    int64 `json:"polled"`
	Processed int64 `json:"processed"`
	// Aborted counts those of Failed that were in a transaction.
	Aborted int64 `json:"aborted,omitempty"`
	// Expired counts those of Logged that ended below their log's start, and Compacted those that the cleaner removed.
	Expired   int64 `json:"expired,omitempty"`
	Compacted int64 `json:"compacted,omitempty"`
	// Derived counts those of Sent that a consumer made from another record, as for a retry topic.
	Derived int64 `json:"derived,omitempty"`
}

// SendError is one error, and the number of sends that ended with it.
type SendError struct {
	Error string `json:"error"`
	Count int64  `json:"count"`
}

// Anomaly is all that was found of one kind. A kind is listed twice if the claim allows only some
// of its instances, the forbidden ones first.
type Anomaly struct {
	Kind string `json:"kind"`
	// Count is exact, however few examples there are.
	Count   int64 `json:"count"`
	Allowed bool  `json:"allowed"`
	// Meaning explains the kind in one sentence.
	Meaning  string    `json:"meaning"`
	Examples []Example `json:"examples"`
}

// Example is one instance of an anomaly.
type Example struct {
	// Summary describes the instance in one sentence.
	Summary string   `json:"summary"`
	Time    float64  `json:"time"`
	Records []Record `json:"records,omitempty"`
	// Group is the consumer group that it is about, if any.
	Group string `json:"group,omitempty"`
	// Stage and Effect name the stage of the user's service that made it, and the source in which it shows.
	Stage  string `json:"stage,omitempty"`
	Effect string `json:"effect,omitempty"`
	// Input is a record as the service got it, and Output the effect that it had, where that is what is wrong.
	Input  string `json:"input,omitempty"`
	Output string `json:"output,omitempty"`
	State  *State `json:"state,omitempty"`
	// Events are the events to look at, counted from 0.
	Events []int64 `json:"events,omitempty"`
	// Faults describes the firings that landed while its records were under way, which may be before or after Time.
	// Of many, it has those that began last.
	Faults []string `json:"faults,omitempty"`
	// Page is a key of Result.Pages.
	Page string `json:"page,omitempty"`
	// Cause is set if the history shows why it happened: in the requests of the user's service, or in what Kafka or
	// an operator removed.
	Cause *causes.Cause `json:"cause,omitempty"`
	// Trail follows its records through the user's service, if it is about one of the effects.
	Trail []causes.Step `json:"trail,omitempty"`
}

// Record is one record's part in an example. A time that does not apply is nil.
type Record struct {
	ID uint64 `json:"id"`
	// Source is the ID of the record that it was made from, if any.
	Source uint64 `json:"source,omitempty"`
	Key    string `json:"key,omitempty"`
	// Value is what another tool's history knows it by.
	Value    int64  `json:"value,omitempty"`
	Producer string `json:"producer,omitempty"`
	Seq      int64  `json:"seq"`
	Topic    string `json:"topic,omitempty"`
	// Partition and Offset are -1 where they are not known.
	Partition int32    `json:"partition"`
	Offset    int64    `json:"offset"`
	Consumer  string   `json:"consumer,omitempty"`
	Sent      *float64 `json:"sent,omitempty"`
	Acked     *float64 `json:"acked,omitempty"`
	Polled    *float64 `json:"polled,omitempty"`
	Processed *float64 `json:"processed,omitempty"`
	// Origin is the record of the workload that it goes back to, if it has a Source.
	Origin *Record `json:"origin,omitempty"`
}

// Incident is all that happened of one kind, short of an anomaly.
type Incident struct {
	// Kind is client-died, failed-send, stall, lost-commit, repair-failed, forced-recovery, log-trimmed,
	// offsets-deleted or topic-recreated.
	Kind  string `json:"kind"`
	Count int64  `json:"count"`
	// Time and Summary describe the first.
	Time    float64 `json:"time"`
	Summary string  `json:"summary"`
}

// Check says how much one check looked at.
type Check struct {
	Name     string `json:"name"`
	Examined int64  `json:"examined"`
	// Of is how much there was to examine, if the check takes a sample.
	Of int64 `json:"of,omitempty"`
	// NotApplicable says why the workload or the format gives this check nothing to look at.
	NotApplicable string `json:"not_applicable,omitempty"`
	// Finds are the kinds of anomaly that it looks for, and Found counts the instances of each that it saw.
	Finds []string         `json:"finds,omitempty"`
	Found map[string]int64 `json:"found,omitempty"`
}

// Fault says what became of one planned fault.
type Fault struct {
	Kind   string `json:"kind"`
	Target string `json:"target,omitempty"`
	// Config holds the broker settings that it changes.
	Config map[string]string `json:"config,omitempty"`
	// Landed says that at least one firing did.
	Landed bool `json:"landed"`
	// LeftOut says why an optional fault was not tried.
	LeftOut string `json:"left_out,omitempty"`
	// Fired and Landings count the firings, and those that landed.
	Fired    int `json:"fired"`
	Landings int `json:"landings"`
	// Exposed counts the workload's records that were in flight, or waiting to be processed, while a
	// firing that landed was on.
	Exposed int64    `json:"exposed"`
	Firings []Firing `json:"firings,omitempty"`
	// Availability covers each firing until the cluster had recovered. It leaves out stalls under 0.1 s.
	Availability *Availability `json:"availability,omitempty"`
}

// Firing is one activation of a fault.
type Firing struct {
	// Kind differs from the fault's own where that is a mix.
	Kind   string  `json:"kind"`
	Target string  `json:"target,omitempty"`
	Start  float64 `json:"start"`
	// End is the repair, or the end of the history if there was none.
	End    float64 `json:"end"`
	Landed bool    `json:"landed"`
	Proof  string  `json:"proof,omitempty"`
	// Exposed counts the workload's records that were in flight, or waiting to be processed, while it was on.
	Exposed int64 `json:"exposed"`
	// Recovery is the seconds from the repair until the cluster was healthy, if that was seen.
	Recovery *float64 `json:"recovery,omitempty"`
	// RepairFailed is the error of a repair that failed.
	RepairFailed string `json:"repair_failed,omitempty"`
	// Forced says what the harness did to make the cluster healthy, if it did not recover by itself.
	Forced string `json:"forced,omitempty"`
	// Brokers are the ids of the brokers that it hit.
	Brokers []int32 `json:"brokers,omitempty"`
	// FaultKind gives the traits and the effect of its Kind.
	history.FaultKind
}
