package library

import (
	"github.com/ordeal-harness/ordeal/drivers"
)

// maxIdempotentInFlight is how many batches a broker remembers of a producer.
const maxIdempotentInFlight = 5

// applyIdempotence applies what idempotence does to other settings, and they to it.
func (l Library) applyIdempotence(c config, s *Settings) *Refusal {
	rules := l.manifest.Validation
	if !s.Idempotent {
		if s.Transactional {
			return refuse("transactions need idempotence", Idempotence)
		}
		return nil
	}
	requested := c.has(Idempotence) || s.Transactional
	if requested && !c.has(Acks) && rules.IdempotenceSetsAcks {
		s.Acks = "all"
	}
	if !c.has(InFlight) && rules.IdempotenceSetsInFlight {
		s.InFlight = maxIdempotentInFlight
	}
	setting, conflict := l.IdempotenceConflict(*s)
	switch {
	case conflict == "":
		return nil
	case requested:
		return refuse("idempotence cannot go with "+conflict, Idempotence, TransactionalID)
	case s.InFlight > maxIdempotentInFlight && rules.RefusesInFlightConflict:
		return refuse("unless "+Idempotence+" is false, at most 5 requests may be in flight", InFlight)
	case !rules.ConflictDisablesIdempotence:
		return refuse("idempotence is on by default, and cannot go with "+conflict, setting)
	}
	s.Idempotent = false
	return nil
}

// IdempotenceConflict returns a setting that idempotence cannot go with, and the conflict in words, or nothing.
func (l Library) IdempotenceConflict(s Settings) (setting, conflict string) {
	switch {
	case l.manifest.Producer.Lacks(drivers.Idempotence):
		return Idempotence, l.Client.Name() + ", which has none"
	case s.Acks != "all":
		return Acks, "acks=" + s.Acks
	case s.Retries == 0:
		return Retries, "retries=0"
	case s.InFlight > maxIdempotentInFlight:
		return InFlight, "more than 5 requests in flight"
	case s.InFlight > 1 && l.manifest.Validation.IdempotenceNeedsOneInFlight:
		return InFlight, "more than 1 request in flight"
	}
	return "", ""
}
