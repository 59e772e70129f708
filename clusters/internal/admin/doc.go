// Package admin is the harness's own Kafka client. It asks each broker for its own view and keeps
// no cache, because a cache, or one broker, can be minutes behind the truth while faults are active.
package admin
