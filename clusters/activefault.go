package clusters

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
)

// Proof is what was measured of a fault or a change.
type Proof struct {
	// Landed says that it had its effect.
	Landed bool
	// Measured says how that is known, or why not.
	Measured string
}

// And joins the proofs of two parts of one fault, both of which had to land.
func (p Proof) And(other Proof) Proof {
	if p == (Proof{}) {
		return other
	}
	return Proof{Landed: p.Landed && other.Landed, Measured: strings.Trim(p.Measured+"; "+other.Measured, "; ")}
}

// ActiveFault is a fault that is in force. It must be repaired exactly once.
type ActiveFault struct {
	cluster        *Cluster
	unresponsive   []int32
	met, exhausted <-chan struct{}
	repair         repairFunc
}

// repairFunc ends a fault, and returns what was measured of it.
type repairFunc func(context.Context) (Proof, error)

// Met is closed when an Interception has met its first request: the service's, if it must hit that.
func (f *ActiveFault) Met() <-chan struct{} { return f.met }

// Exhausted is closed when a fault that hits a limited number of requests has hit them all.
func (f *ActiveFault) Exhausted() <-chan struct{} { return f.exhausted }

// RepairError is the failure of a repair. The fault may still be in force.
type RepairError struct{ Err error }

func (e *RepairError) Error() string { return "the repair failed: " + e.Err.Error() }

func (e *RepairError) Unwrap() error { return e.Err }

// Repair undoes the fault. It returns once the cause is gone, which is before Kafka has recovered.
// Its error is a [*RepairError], and the proof holds beside it.
func (f *ActiveFault) Repair(ctx context.Context) (Proof, error) {
	proof, err := f.repair(ctx)
	if err != nil {
		err = &RepairError{err}
	}
	c := f.cluster
	c.mu.Lock()
	defer c.mu.Unlock()
	c.activeFaults--
	c.altered = c.altered || err != nil
	for _, node := range f.unresponsive {
		c.unresponsive[node]--
	}
	return proof, err
}

// beginFault counts a new fault, which keeps these nodes from answering. The caller sets its repair.
func (c *Cluster) beginFault(unresponsive []int32) *ActiveFault {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.activeFaults++
	for _, node := range unresponsive {
		c.unresponsive[node]++
	}
	return &ActiveFault{cluster: c, unresponsive: unresponsive}
}

// orUndo returns the fault, or repairs one that was only partly made.
func (f *ActiveFault) orUndo(ctx context.Context, err error) (*ActiveFault, error) {
	if err == nil {
		return f, nil
	}
	_, undoErr := f.Repair(ctx)
	return nil, errors.Join(err, undoErr)
}

// nodeProof is the proof of what was done to one of a fault's nodes.
type nodeProof struct {
	Proof
	// down says that another fault had the node down, so that a miss here is not held against the rest.
	down bool
}

// atOnce acts on all nodes at the same moment, and joins their proofs in order. The fault has landed
// if it did on some node, and missed none that was running.
func atOnce(nodes []int32, act func(node int32) (nodeProof, error)) (Proof, error) {
	proofs := make([]nodeProof, len(nodes))
	errs := make([]error, len(nodes))
	var all sync.WaitGroup
	for i, node := range nodes {
		all.Go(func() { proofs[i], errs[i] = act(node) })
	}
	all.Wait()
	var joined Proof
	var hit, missed bool
	for _, p := range proofs {
		joined = joined.And(p.Proof)
		hit = hit || p.Landed
		missed = missed || !p.Landed && !p.down
	}
	joined.Landed = hit && !missed
	return joined, errors.Join(errs...)
}

// repairEach returns a repair that calls undo for all nodes at the same moment.
func repairEach(nodes []int32, proof Proof, undo func(ctx context.Context, node int32) error) repairFunc {
	return func(ctx context.Context) (Proof, error) {
		_, err := atOnce(nodes, func(id int32) (nodeProof, error) { return nodeProof{}, undo(ctx, id) })
		return proof, err
	}
}

// require returns an error unless the back end has these capabilities. Plans are checked beforehand, so that
// error means a fault that understates its needs or its reach.
func (c *Cluster) require(needed ...Capability) error {
	if why := c.host.Lacks(needed...); why != "" {
		return errors.New("this fault " + why)
	}
	if c.parent != nil && slices.ContainsFunc(needed, reachesNodes) {
		return errors.New("this fault would reach the other runs on the cluster")
	}
	return nil
}
