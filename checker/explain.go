package checker

import "github.com/ordeal-harness/ordeal/checker/causes"

// explain adds what the wire shows of the user's service: its clients, and each forbidden example's cause and trail.
func explain(result *Result, wire *causes.Wire) {
	result.Clients = wire.Clients()
	for _, found := range result.Anomalies {
		for i := 0; i < len(found.Examples) && !found.Allowed; i++ {
			example := &found.Examples[i]
			asked := causes.Example{Anomaly: found.Kind, Group: example.Group}
			for _, r := range example.Records {
				asked.Records = append(asked.Records, r.ID)
			}
			if example.Cause == nil {
				example.Cause = wire.Explain(asked)
			}
			if example.State == nil { // its record is only the key's last
				example.Trail = wire.Trail(asked)
			}
		}
	}
}
