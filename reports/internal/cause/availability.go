package cause

import "github.com/ordeal-harness/ordeal/checker/causes"

// unavailable explains a stall of writes, or their latency.
func (e evidence) unavailable() *Explanation {
	if e.Cause == nil {
		return nil
	}
	x := &Explanation{Cause: e.Cause.Summary}
	if e.Cause.Code == causes.NoLeader {
		return x.advise("Keep a replica in sync on a broker that does not fail together with the leader's.")
	}
	if e.Cause.Code == causes.LeaderDown {
		return x.advise("Have another leader elected sooner: keep controlled.shutdown.enable on, shorten " +
			"broker.session.timeout.ms, and keep most controllers out of the zone that fails.")
	}
	return x.advise("Place the replicas so that one failure leaves min.insync.replicas of them, " +
		"such as three in three zones with two in sync.")
}
