package spec

import (
	"cmp"
	"fmt"
	"math"
	"unicode/utf8"
)

func (p *Producers) resolveKeys() error {
	listed, weights := len(p.KeyNames), len(p.KeyWeights)
	p.Keys = cmp.Or(p.Keys, listed, 64)
	err := firstBroken("producers",
		rule{listed > maxKeyNames, "key-names",
			fmt.Sprintf("%d keys are listed, and the limit is %d: use keys for more", listed, maxKeyNames)},
		rule{listed > 0 && p.Keys != listed, "keys",
			fmt.Sprintf("it is %d, but key-names lists %d: leave keys out", p.Keys, listed)},
		rule{weights > 0 && weights != listed, "key-weights",
			fmt.Sprintf("there are %d weights for %d key-names: give one for each", weights, listed)},
		rule{weights > 0 && p.Distribution != "uniform", "key-weights",
			"weights and distribution both set the keys' shares: leave one out"},
		rule{p.DeletePercent > 0 && p.RecordKey == None, "delete-percent",
			"a tombstone deletes its key, and these records have none: leave this or record-key out"},
		rule{p.Ownership == Exclusive && p.Keys < p.Count, "ownership",
			fmt.Sprintf("%d producers cannot each own one of %d keys: add keys or lower count", p.Count, p.Keys)},
	)
	if err != nil {
		return err
	}
	return p.checkKeyNames()
}

func (p *Producers) checkKeyNames() error {
	weighted := len(p.KeyWeights) > 0
	seen := map[string]bool{}
	for i, name := range p.KeyNames {
		nameKey := fmt.Sprintf("key-names.%d", i)
		weightKey := fmt.Sprintf("key-weights.%d", i)
		err := firstBroken("producers",
			rule{name == "", nameKey,
				"a key's name is empty: name it, or write record-key: none for records without a key"},
			rule{len(name) > maxKeyBytes || !utf8.ValidString(name), nameKey,
				fmt.Sprintf("a key's name must be UTF-8 of at most %d bytes", maxKeyBytes)},
			rule{seen[name], nameKey,
				fmt.Sprintf("%q is listed twice: use key-weights to give it more records", name)},
			rule{weighted && p.KeyWeights[i] < 1, weightKey,
				fmt.Sprintf("the listed key %q would get no records: "+
					"give it a weight of 1 or more, or take it off the list", name)},
			rule{weighted && p.KeyWeights[i] > maxWeight, weightKey,
				fmt.Sprintf("the limit of a weight is %d", maxWeight)},
		)
		if err != nil {
			return err
		}
		seen[name] = true
	}
	return nil
}

// resolveConfig follows Java's ProducerConfig: acks and retries may turn idempotence off unless it was asked for,
// and more than five requests in flight never do.
func (p *Producers) resolveConfig() error {
	c := &p.Config
	c.Retries = cmp.Or(c.Retries, new(math.MaxInt32))
	c.Linger = cmp.Or(c.Linger, new(5))
	c.InFlight = cmp.Or(c.InFlight, defaultInFlight)
	c.RequestTimeout = cmp.Or(c.RequestTimeout, defaultRequestTimeout)
	c.DeliveryTimeout = cmp.Or(c.DeliveryTimeout, defaultDeliveryTimeout)
	if c.Idempotence == nil {
		c.Idempotence = new(p.Transactions != nil || c.Acks == AcksAll && *c.Retries > 0 && c.InFlight <= 5)
	}

	idempotent := *c.Idempotence
	needs := "idempotence needs"
	instead := ", or set enable.idempotence to false"
	if p.Transactions != nil {
		needs = "transactions need"
		instead = ", or leave transactions out"
	}
	oneAttempt := *c.Linger + c.RequestTimeout
	return firstBroken("producers.config",
		rule{!idempotent && p.Transactions != nil, "enable.idempotence",
			"transactions need idempotence: set it to true" + instead},
		rule{idempotent && c.Acks != AcksAll, "acks",
			fmt.Sprintf("%s acks=all, not %s: set acks to all%s", needs, c.Acks, instead)},
		rule{idempotent && *c.Retries == 0, "retries",
			needs + " retries above 0: raise it" + instead},
		rule{idempotent && c.InFlight > 5, "max.in.flight.requests.per.connection",
			needs + " at most 5 requests in flight: lower it" + instead},
		rule{c.DeliveryTimeout < oneAttempt, "delivery.timeout.ms",
			fmt.Sprintf("it must cover linger.ms and request.timeout.ms: write at least %d", oneAttempt)},
	)
}
