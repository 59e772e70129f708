package nemesis

import (
	"reflect"
	"sync"
)

// actions lists every kind of fault. A mix draws in this order, so reordering the mixable kinds, or adding one,
// changes the plan that a seed gives for a mix without `kinds`.
func actions() []Action {
	return []Action{
		kill{},
		stop{},
		pause{},
		rollingRestart{},
		powerLoss{},
		wipeDisk{},
		isolate{},
		split{},
		packetLoss{},
		delay{},
		throttle{},
		cutClients{},
		resetConnections{},
		dropAck{},
		lateRequest{},
		injectError{},
		addPartitions{},
		moveLeader{},
		reassign{},
		crashConsumer{},
		freezeConsumer{},
		crashProducer{},
		scaleConsumers{},
		restartConsumers{},
		sinkOutage{},
		poison{},
		slowReceiver{},
		failReceiver{},
		dropAnswer{},
		slowDisk{},
		diskError{},
		diskFull{},
		clockSkew{},
		trimLog{},
		recreateTopic{},
		deleteOffsets{},
		command{},
		mix{},
	}
}

// actionsByName indexes the list. Nobody changes the result.
var actionsByName = sync.OnceValue(func() map[string]Action {
	byName := map[string]Action{}
	for _, action := range actions() {
		byName[action.kind().name] = action
	}
	return byName
})

// Syntax is how one kind of fault is written in a scenario.
type Syntax struct {
	Kind, Summary string
	// Keys are all that the kind takes besides `kind`: shared ones, then its own.
	Keys []string
	// Action is the zero struct of the kind's own keys.
	Action Action
	// Descriptions explains each of its own keys.
	Descriptions map[string]string
}

// Syntaxes returns the syntax of every kind of fault, for the loader, the schema and the key reference.
func Syntaxes() []Syntax {
	var kinds []Syntax
	for _, action := range actions() {
		k := action.kind()
		kinds = append(kinds, Syntax{
			Kind: k.name, Summary: k.summary, Keys: keysOf(action), Action: action, Descriptions: k.keys,
		})
	}
	return kinds
}

// keysOf returns all the keys that a kind takes besides `kind`.
func keysOf(a Action) []string {
	k := a.kind()
	keys := []string{"at", "every", "when", "optional"}
	if k.target != "" {
		keys = append(keys, "target", "partition")
	}
	if !k.noDuration {
		keys = append(keys, "for")
	}
	return append(keys, ownKeysOf(a)...)
}

func ownKeysOf(a Action) []string {
	var keys []string
	for field := range reflect.TypeOf(a).Fields() {
		keys = append(keys, field.Tag.Get("yaml"))
	}
	return keys
}
