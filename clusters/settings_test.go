package clusters

import "testing"

// With one replica, a killed broker takes a Streams changelog with it, and may leave a transaction open in it for good.
func TestATopicThatAServiceCreatesIsReplicated(t *testing.T) {
	for brokers, want := range map[int]string{1: "1", 2: "2", 3: "3", 5: "3"} {
		if got := (Spec{Brokers: brokers}).brokerSettings(false, Options{})["default.replication.factor"]; got != want {
			t.Errorf("%d brokers give it %q replicas, want %s", brokers, got, want)
		}
	}
}
