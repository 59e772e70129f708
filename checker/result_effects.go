package checker

// Effect counts the workload's records for one entry of a service's `effects`.
type Effect struct {
	// Group is its name in Result.Groups and in examples.
	Group  string `json:"group"`
	Stage  string `json:"stage,omitempty"`
	Source string `json:"source"`
	// Instead and State repeat the entry's keys.
	Instead bool   `json:"instead,omitempty"`
	State   string `json:"state,omitempty"`
	// Owed counts the records in the log that must take effect here, and Had those that did. A state has no Had.
	Owed int64 `json:"owed"`
	Had  int64 `json:"had"`
	// Exempt counts those for which its `when` does not hold, and Diverted those that an `instead` took.
	Exempt   int64 `json:"exempt"`
	Diverted int64 `json:"diverted"`
	// Deduplicated counts the effects that were dropped for their idempotency key.
	Deduplicated int64 `json:"deduplicated"`
	// DivertedToo counts those of Diverted that had this effect as well.
	DivertedToo int64 `json:"diverted_too,omitempty"`
}

// State is a key's final value in a service's effect, beside the right one.
type State struct {
	Key string `json:"key"`
	// Found is nil if the key has no value, or not one whole number.
	Found    *int64 `json:"found"`
	Expected int64  `json:"expected"`
}
