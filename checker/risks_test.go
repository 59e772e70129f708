package checker

import (
	"strings"
	"testing"

	"github.com/ordeal-harness/ordeal/history"
)

func TestWhatSettingsLeaveOpen(t *testing.T) {
	// A row is DELIVERY ORDER, then SCOPE:NAME=VALUE, fault:KIND[=TARGET] and allow:KIND.
	for row, want := range map[string]string{
		"exactly-once total":                                           "",
		"at-least-once none producer:acks=1":                           "lost-write",
		"at-least-once none producer:acks=1 allow:lost-write":          "",
		"at-most-once key producer:acks=0":                             "",
		"at-least-once key producer:acks=1":                            "lost-write write-reorder key-reorder",
		"at-least-once key producer:acks=-1":                           "",
		"at-least-once key broker:unclean.leader.election.enable=TRUE": "lost-write",

		"at-least-once key topic:unclean.leader.election.enable=true topic:replicas=1 topic:flush.messages=1": "",

		"at-least-once key topic:min.insync.replicas=1":                               "lost-write",
		"at-least-once key topic:min.insync.replicas=1 topic:flush.messages=1":        "",
		"at-least-once key fault:power-loss=all":                                      "lost-write",
		"at-least-once key fault:power-loss=all broker:log.flush.interval.messages=1": "",
		"at-least-once key fault:power-loss=leader":                                   "",

		"at-least-once partition producer:threads=2":                                    "write-reorder",
		"exactly-once none producer:enable.idempotence=false consumer:commit=in-sink":   "duplicate-write redelivery",
		"exactly-once none producer:enable.idempotence=false consumer:deduplicate=true": "",
		"exactly-once key producer:enable.idempotence=false producer:retries=0":         "",
		"at-least-once key producer:defaults=library producer:client=java@4.3.1":        "",
		"at-least-once key producer:defaults=library producer:client=librdkafka":        "write-reorder key-reorder",
		"at-least-once key producer:defaults=library producer:client=kafka-go@v0.4.47":  "lost-write key-reorder",
		"at-least-once key producer:record-key=none":                                    "key-reorder",
		"at-least-once key producer:record-key=none producer:partitioner=by-entity":     "",
		"at-least-once key producer:partitioner=sticky topic:partitions=1":              "",
		"at-least-once key producer:handover.partitioner=crc32":                         "key-reorder",
		"at-least-once key producer:on-add-partitions=continue fault:add-partitions":    "key-reorder",
		"at-least-once key producer:on-add-partitions=drain fault:add-partitions":       "",

		"at-least-once key producer:transactions.records=5 consumer:commit=auto": "aborted-read uncommitted-read",

		"at-least-once key producer:client=librdkafka@2.16.2 producer:enable.idempotence=false " +
			"producer:max.in.flight.requests.per.connection=1": "write-reorder key-reorder",

		"at-least-once key consumer:commit=before-processing":                             "lost-delivery",
		"at-least-once none producers:Acks=1":                                             "lost-write",
		"at-least-once none topic:replicas=1":                                             "lost-write",
		"at-most-once key consumer:commit=before-processing fault:freeze-consumer":        "key-reorder",
		"at-least-once key consumer:commit=auto":                                          "",
		"at-least-once key consumer:commit=auto consumer:client=librdkafka@2.3.0":         "lost-delivery",
		"at-least-once key consumer:commit=auto consumer:processing=keyed-pool":           "lost-delivery",
		"at-least-once key consumer:auto.offset.reset=latest":                             "lost-delivery",
		"at-least-once key consumer:auto.offset.reset=latest consumer:client=java":        "",
		"at-least-once key consumer:on-failure=skip":                                      "lost-delivery",
		"at-least-once key consumer:on-failure=retry-topic":                               "key-reorder",
		"at-least-once key consumer:processing=pool":                                      "key-reorder",
		"at-least-once key consumer:processing=pool consumer:workers=1":                   "",
		"exactly-once key consumer:commit=after-processing consumer:sink=ledger":          "redelivery wrong-state",
		"exactly-once key consumer:commit=in-sink consumer:unfenced=true":                 "redelivery",
		"exactly-once key consumer:commit=in-sink consumer_audit:commit=after-processing": "redelivery",
	} {
		words := strings.Fields(row)
		h := history.Header{
			Claim:  history.Claim{Delivery: words[0], Order: words[1]},
			Groups: []history.Group{{}}, Settings: map[string]map[string]string{},
		}
		if words[1] != history.TotalOrder {
			h.Settings["topic"] = map[string]string{"partitions": "3"}
		}
		for _, word := range words[2:] {
			scope, setting, _ := strings.Cut(strings.Replace(word, "_", " ", 1), ":")
			name, value, _ := strings.Cut(setting, "=")
			switch {
			case scope == "fault":
				h.Faults = append(h.Faults, history.Fault{Kind: name, Target: value})
			case scope == "allow":
				h.Claim.Allow = []string{name}
			case h.Settings[scope] == nil:
				h.Settings[scope] = map[string]string{name: value}
			default:
				h.Settings[scope][name] = value
			}
		}
		var kinds []string
		for _, r := range Risks(history.FromVersion1(h)) {
			kinds = append(kinds, r.Anomaly)
			if len(r.Settings) == 0 || r.Fault == "" || r.Why == "" {
				t.Errorf("%s: a risk does not say what to do: %+v", row, r)
			}
		}
		if got := strings.Join(kinds, " "); got != want {
			t.Errorf("%s: got %q, want %q", row, got, want)
		}
	}
}
