package clusters

import (
	"context"
	"errors"
	"strings"
	"sync"
)

// Proof is what was measured of an injury or a change.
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

// ActiveFault is damage that is in force. It must be repaired exactly once.
type ActiveFault struct {
	cluster *Cluster
	silent  []int32
	spent   <-chan struct{}
	repair  func(context.Context) (Proof, error)
}

// Spent is closed when an injury that hits a limited number of requests has hit them all.
func (i *ActiveFault) Spent() <-chan struct{} { return i.spent }

// RepairError is the failure of a repair. The fault may still be in force.
type RepairError struct{ Err error }

func (e *RepairError) Error() string { return "the repair failed: " + e.Err.Error() }

func (e *RepairError) Unwrap() error { return e.Err }

// Repair undoes the injury. It returns once the cause is gone, which is before Kafka has recovered.
// Its error is a [*RepairError], and the proof holds beside it.
func (i *ActiveFault) Repair(ctx context.Context) (Proof, error) {
	proof, err := i.repair(ctx)
	if err != nil {
		err = &RepairError{err}
	}
	c := i.cluster
	c.mu.Lock()
	defer c.mu.Unlock()
	c.injuries--
	c.spent = c.spent || err != nil
	for _, node := range i.silent {
		c.silenced[node]--
	}
	return proof, err
}

// injure opens an injury, which keeps these nodes from answering.
func (c *Cluster) injure(silent []int32) *ActiveFault {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.injuries++
	for _, node := range silent {
		c.silenced[node]++
	}
	return &ActiveFault{cluster: c, silent: silent}
}

// orUndo returns the injury, or repairs one that was only partly made.
func (i *ActiveFault) orUndo(ctx context.Context, err error) (*ActiveFault, error) {
	if err == nil {
		return i, nil
	}
	_, undoErr := i.Repair(ctx)
	return nil, errors.Join(err, undoErr)
}

// part is the proof of what was done to one of a fault's nodes.
type part struct {
	Proof
	// down says that another fault had the node down, so that a miss here is not held against the rest.
	down bool
}

// atOnce acts on all nodes at the same moment, and joins their proofs in order. The whole has landed
// if some part did, and no running node was missed.
func atOnce(nodes []int32, act func(node int32) (part, error)) (Proof, error) {
	parts, errs := make([]part, len(nodes)), make([]error, len(nodes))
	var all sync.WaitGroup
	for i, node := range nodes {
		all.Go(func() { parts[i], errs[i] = act(node) })
	}
	all.Wait()
	var joined Proof
	hit, missed := false, false
	for _, p := range parts {
		joined, hit, missed = joined.And(p.Proof), hit || p.Landed, missed || !p.Landed && !p.down
	}
	joined.Landed = hit && !missed
	return joined, errors.Join(errs...)
}

var errNeedsDocker = errors.New("only real Kafka in Docker can be broken this way")
