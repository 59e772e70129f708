package spec

// Effect is one entry of an application's `effects`. Package effects validates it, since it has the list of sources.
type Effect struct {
	// Source holds the keys that name a source with a text, such as "topic". A valid entry has one, or else Command.
	Source  map[string]string `yaml:",inline"`
	Command []string          `yaml:"command"`
	// Database goes with the source "sql".
	Database string `yaml:"database"`

	// ID, When and Check are expressions. Without ID or State, `id-path` or `id-header` finds the input's id.
	ID      string `yaml:"id"`
	When    string `yaml:"when"`
	Check   string `yaml:"check"`
	Instead bool   `yaml:"instead"`
	// IdempotencyKey is an expression. A call that repeats its value is answered, and has no effect.
	IdempotencyKey string `yaml:"idempotency-key"`

	// State compares each key's final value with the log. Key and Value are expressions.
	State string `yaml:"state" enum:"sum,count,last"`
	Key   string `yaml:"key"`
	Value string `yaml:"value"`
}
