package nemesis

import (
	"context"
	"math/rand/v2"
	"time"

	"github.com/ordeal-harness/ordeal/clusters"
	"github.com/ordeal-harness/ordeal/history"
)

// Action is one kind of fault. Its type is a struct, used by value, whose fields are the kind's own scenario keys.
// Each field has a `yaml` tag, a `json` tag of the same name with omitempty, and any of `default`, `enum`, `min`
// and `max`. A time.Duration takes values such as `default:"500ms"`.
type Action interface {
	// kind describes the fault. The name and the keys are constant; the rest may depend on the receiver's fields.
	kind() kind
	// fire injects the fault, holds it for f.For, repairs it, and returns a measured proof that it landed.
	// A fault with several steps fits them all into f.For: the load, hunt and shrink take that for its length.
	// It calls f.begin just before it acts, as the methods that resolve a target do. Its error wraps errMissed
	// if it found nothing to hit; any other error keeps the run from passing.
	fire(ctx context.Context, f *firing) (clusters.Proof, error)
}

// kind is all that the rest of Ordeal knows about a kind of fault. Only name and summary are required.
type kind struct {
	// How it is written.

	name string
	// summary says in a sentence what the fault does, for the schema and the key reference.
	summary string
	// keys describes each of the Action's fields, by its scenario key.
	keys map[string]string
	// target is the default role. A kind without one takes neither `target` nor `partition`.
	target string
	// duration is the default of `for`, and noDuration says that the kind does not take that key.
	duration   time.Duration
	noDuration bool
	// moreDefaults fills in defaults that depend on other keys, after those of the tags.
	moreDefaults func(Fault) Fault
	// validate returns a keyerr.Error if no cluster could do the fault. The fault has its defaults, and the
	// setup's topic has as many partitions as when the fault first fires.
	validate func(Fault, Setup) error

	// What it needs.

	needs []clusters.Capability
	// brokersOnly says that it cannot be aimed at a KRaft controller or at ZooKeeper.
	brokersOnly bool
	// unsupported says why a host that has the capabilities still cannot do the fault, or returns "".
	unsupported func(clusters.Host, Setup) string
	// precondition is the check that the workload gives the fault something to hit.
	precondition func(Preconditions) error
	// cluster holds the options that the cluster must be started with.
	cluster clusters.Options

	// What it does.

	// reach says whom it can affect, and so whether other runs may use the cluster meanwhile.
	reach reach
	// effect completes "the broker was ..." in a report, for a fault that can cost a broker its leadership.
	effect string
	// evidence is what the checker and the reports must know to judge a run with this fault.
	evidence []history.Trait
	// hunt is what a hunt must know to combine it with other faults.
	hunt Traits
	// partitions is how many the topic has after the fault, if it changes that.
	partitions int
	// skew is how far it sets a clock ahead.
	skew time.Duration
	// config holds the broker settings that it changes.
	config map[string]string
	// programs are those of the user's choice that it executes, and withPrograms replaces them. The loader looks
	// for secrets under the keys `run` and `repair`, so a kind takes its programs under those names.
	programs     []Program
	withPrograms func([]Program) Action
	// awaitsSend says that it leaves something, such as a dead connection or a new leader, that clients meet only
	// when they next act. A firing then lasts until the workload has sent again.
	awaitsSend bool
	// skipIdleCheck keeps the fault's proof even if its target held none of the workload's records.
	skipIdleCheck bool

	// How a mix and a hunt use it.

	// mixable says that a safe set-up should survive it with its defaults, so that a mix and a hunt draw it.
	mixable bool
	// varyInMix draws its target or its own keys, before the defaults are filled in.
	varyInMix func(Fault, mixDraw) Fault
	// varyInHunt draws further keys of a fault that a mix has drawn.
	varyInHunt func(Fault, Setup, *rand.Rand) Fault
	// variant holds the values of its own keys that a hunt counts as a different fault to try.
	variant string
	// expand returns the faults that fire in its place, in turn, or says why the host cannot do them.
	expand func(Fault, mixDraw) (faults []Fault, unsupported string)
}

// altersHardware says that the kind needs nodes whose disk or clock has been prepared for it.
func (k kind) altersHardware() bool {
	return k.cluster.Syncs || k.cluster.SmallDisks || k.cluster.Clocks
}
