package cause

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/ordeal-harness/ordeal/checker"
	"github.com/ordeal-harness/ordeal/history"
)

const maxInFlight = "max.in.flight.requests.per.connection"

func safeProducer(more ...string) Fix {
	return properties(history.RoleProducer, append([]string{"acks=all", "enable.idempotence=true"}, more...)...)
}

func (e evidence) lostWrite(r checker.Record) *Explanation {
	if e.producer("acks") == "0" {
		return because("With acks=0 the producer counted records as sent once they were on a socket, "+
			"and no broker ever confirmed or kept them.").
			advise("Wait for all in-sync replicas.", safeProducer())
	}
	if x := e.lostOnEveryDisk(r); x != nil {
		return x
	}
	return cmp.Or(e.lostInFailover(r), e.takenForDuplicate(r))
}

// takenForDuplicate needs a record that was acknowledged with the offset of one that its producer had given up.
func (e evidence) takenForDuplicate(r checker.Record) *Explanation {
	if _, _, failedOver := e.failover(r); failedOver || e.producer("enable.idempotence") == "false" {
		return nil
	}
	givenUp := func(other checker.Record) bool {
		return other.Producer == r.Producer && other.Seq < r.Seq && other.Acked == nil &&
			other.Partition == r.Partition && other.Offset == r.Offset
	}
	for _, a := range e.Anomalies {
		for _, conflict := range a.Examples {
			if at := slices.IndexFunc(conflict.Records, givenUp); a.Kind == "offset-conflict" && at >= 0 {
				return because("%s gave record %d up although the broker had written it, and this one was "+
					"acknowledged with its offset. A broker does that when a client uses a sequence number again.",
					r.Producer, conflict.Records[at].ID).
					advise("That is a bug of the client library: try a newer release. " +
						"It cannot happen while a producer never gives a record up.")
			}
		}
	}
	return nil
}

func (e evidence) lostOnEveryDisk(r checker.Record) *Explanation {
	for _, f := range e.FiringsDuring(at(r.Acked), math.Inf(1)) {
		switch {
		case len(f.Brokers) < number(e.topic("replicas")):
		case f.Has(history.WipesDisk):
			return because("The disks of as many brokers as the partition has replicas were wiped at once (%s).",
				f.Target).through(f).
				advise("Keep more replicas than can fail together.")
		case f.Has(history.LosesUnflushed) && e.topic("flush.messages") != "1":
			return because("The acknowledged records had not been flushed to any disk when %s lost power together.",
				f.Target).through(f).
				advise("Flush every write, which is slow, or put replicas where they cannot lose power together.",
					properties(history.RoleTopic, "flush.messages=1"))
		}
	}
	return nil
}

func (e evidence) lostInFailover(r checker.Record) *Explanation {
	before, after, failedOver := e.failover(r)
	if !failedOver {
		return nil
	}
	faults, firings := e.faultsOn(before.Leader, at(r.Acked), after.Time)
	replicated := properties(history.RoleTopic, "min.insync.replicas=2", "unclean.leader.election.enable=false")
	switch {
	case e.producer("acks") == "1":
		fixes := []Fix{safeProducer()}
		if number(e.topic("min.insync.replicas")) < 2 {
			fixes = append(fixes, replicated)
		}
		return because("With acks=1, broker %d acknowledged records that its followers did not have%s, "+
			"and broker %d became the leader without them.", before.Leader, faults, after.Leader).through(firings...).
			advise("Have the leader wait for its in-sync replicas before it acknowledges.", fixes...)
	case !slices.Contains(before.ISR, after.Leader) && e.topic("unclean.leader.election.enable") == "true":
		return because("The in-sync replicas had shrunk to %s, so acks=all meant no more than that%s, "+
			"and an unclean election made broker %d the leader without those records.",
			ListNodes(before.ISR), faults, after.Leader).through(firings...).
			advise("Require two in-sync replicas, and elect only from those.", replicated)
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

// faultsOn describes what faults did to a broker in a span, as a clause such as "; it was killed".
func (e evidence) faultsOn(broker int32, from, to float64) (clause string, firings []checker.Firing) {
	var effects []string
	for _, f := range e.FiringsDuring(from, to) {
		if f.Effect != "" && slices.Contains(f.Brokers, broker) && !slices.Contains(effects, f.Effect) {
			effects = append(effects, f.Effect)
			firings = append(firings, f)
		}
	}
	if len(effects) == 0 {
		return "", nil
	}
	return "; it was " + strings.Join(effects, " and then "), firings
}

func (e evidence) duplicateWrite(r checker.Record) *Explanation {
	if e.producer("enable.idempotence") != "false" || r.Source != 0 {
		return nil
	}
	why := "The producer got no acknowledgement for a batch that the broker had written, and sent it again"
	drops := e.having(history.DropsAcks, at(r.Sent), at(r.Acked))
	if len(drops) > 0 {
		why = "The broker wrote a batch, its acknowledgement was dropped, and the producer sent the batch again"
	}
	return because("%s; without idempotence the broker wrote the copy too.", why).through(drops...).
		advise("Turn idempotence on, so that the broker recognises a batch that it has.", safeProducer())
}

func (e evidence) writeReorder() *Explanation {
	threads := number(e.producer("threads")) > 1
	retries := e.producer("enable.idempotence") == "false" && number(e.producer(maxInFlight)) > 1
	oneThread := producersKeys("threads: 1")
	switch {
	case e.Records[0].Source != 0:
	case threads && retries:
		return because("Either the producer's threads raced to send its records, "+
			"or a retry without idempotence landed behind later requests; these settings allow both.").
			advise("Send a key's records from one thread, and turn idempotence on.", safeProducer(), oneThread)
	case threads:
		return because("%s threads of one producer raced to send records that it had already put in order.",
			e.producer("threads")).
			advise("Send a key's records from one thread.", oneThread)
	case retries:
		return because("With %s requests in flight and no idempotence, "+
			"a batch that had to be retried was written behind later ones.", e.producer(maxInFlight)).
			advise("Turn idempotence on, so that the broker refuses a batch that is out of sequence.",
				safeProducer(maxInFlight+"=5"))
	}
	return nil
}
