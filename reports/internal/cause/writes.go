package cause

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/ordeal-harness/ordeal/checker"
)

var safeProducer = []string{inProducer, "acks=all", "enable.idempotence=true"}

func (e evidence) lostWrite(r checker.Record) *Explanation {
	acked := at(r.Acked)
	if e.producer("acks") == "0" {
		return because("With acks=0 the producer counted records as sent once they were on a socket, and no broker ever confirmed or kept them.").
			then("Wait for all in-sync replicas.", safeProducer...)
	}
	for _, f := range e.firings(acked, math.Inf(1), "power-loss", "wipe-disk") {
		switch everyReplica := strings.Count(f.Target, "broker ") >= number(e.topic("replicas")); {
		case !everyReplica:
		case f.Kind == "wipe-disk":
			return because("The disks of as many brokers as the partition has replicas were wiped at once (%s).", f.Target).
				then("Keep more replicas than can fail together.")
		case e.topic("flush.messages") != "1":
			return because("The acknowledged records had not been flushed to any disk when %s lost power together.", f.Target).
				then("Flush every write, which is slow, or put replicas where they cannot lose power together.", inTopic, "flush.messages=1")
		}
	}
	before, after, failedOver := e.failover(r)
	if !failedOver {
		return nil
	}
	befell := e.befell(before.Leader, acked, after.Time)
	replicated := []string{inTopic, "min.insync.replicas=2", "unclean.leader.election.enable=false"}
	switch {
	case e.producer("acks") == "1":
		fix := safeProducer
		if number(e.topic("min.insync.replicas")) < 2 {
			fix = slices.Concat(fix, replicated)
		}
		return because("With acks=1, broker %d acknowledged records that its followers did not have%s, and broker %d became the leader without them.",
			before.Leader, befell, after.Leader).then("Have the leader wait for its in-sync replicas before it acknowledges.", fix...)
	case !slices.Contains(strings.Split(before.ISR, ","), fmt.Sprint(after.Leader)) && e.topic("unclean.leader.election.enable") == "true":
		return because("The in-sync replicas had shrunk to %s, so acks=all meant no more than that%s, and an unclean election made broker %d the leader without those records.",
			before.ISR, befell, after.Leader).then("Require two in-sync replicas, and elect only from those.", replicated...)
	}
	return nil
}

// failover returns the last sample of the leader that took a record, and the first of its successor.
func (e evidence) failover(r checker.Record) (before, after checker.Change, found bool) {
	before.Leader = -1
	for _, c := range e.changes(r, "") {
		switch {
		case c.Leader < 0:
		case c.Time <= at(r.Acked) || c.Leader == before.Leader:
			before = c
		default:
			return before, c, before.Leader >= 0
		}
	}
	return before, after, false
}

// befell tells the faults that were aimed at a broker in a span, as a clause.
func (e evidence) befell(broker int64, from, to float64) string {
	verbs := map[string]string{
		"kill": "killed", "stop": "stopped", "pause": "paused", "power-loss": "cut from power", "wipe-disk": "wiped",
		"isolate": "isolated", "split": "split from other nodes", "packet-loss": "losing packets", "throttle": "throttled",
	}
	var fates []string
	for _, f := range e.firings(from, to, slices.Collect(maps.Keys(verbs))...) {
		if slices.Contains(strings.Split(f.Target, ", "), fmt.Sprint("broker ", broker)) && !slices.Contains(fates, verbs[f.Kind]) {
			fates = append(fates, verbs[f.Kind])
		}
	}
	if len(fates) == 0 {
		return ""
	}
	return "; it was " + strings.Join(fates, " and then ")
}

func (e evidence) duplicateWrite(r checker.Record) *Explanation {
	if e.producer("enable.idempotence") != "false" || r.Source != 0 {
		return nil
	}
	why := "The producer got no acknowledgement for a batch that the broker had written, and sent it again"
	if len(e.firings(at(r.Sent), at(r.Acked), "drop-ack")) > 0 {
		why = "The broker wrote a batch, its acknowledgement was dropped, and the producer sent the batch again"
	}
	return because("%s; without idempotence the broker wrote the copy too.", why).
		then("Turn idempotence on, so that the broker recognises a batch that it has.", safeProducer...)
}

func (e evidence) writeReorder() *Explanation {
	inFlight := e.producer("max.in.flight.requests.per.connection")
	threads, retries := number(e.producer("threads")) > 1, e.producer("enable.idempotence") == "false" && number(inFlight) > 1
	oneThread := []string{inScenario, "producers: {threads: 1}"}
	switch {
	case e.Records[0].Source != 0:
	case threads && retries:
		return because("Either the producer's threads raced to send its records, or a retry without idempotence landed behind later requests; these settings allow both.").
			then("Send a key's records from one thread, and turn idempotence on.", slices.Concat(safeProducer, oneThread)...)
	case threads:
		return because("%s threads of one producer raced to send records that it had already put in order.", e.producer("threads")).
			then("Send a key's records from one thread.", oneThread...)
	case retries:
		return because("With %s requests in flight and no idempotence, a batch that had to be retried was written behind later ones.", inFlight).
			then("Turn idempotence on, so that the broker refuses a batch that is out of sequence.", append(slices.Clone(safeProducer), "max.in.flight.requests.per.connection=5")...)
	}
	return nil
}
