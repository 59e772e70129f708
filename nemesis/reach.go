package nemesis

// reach is how far a fault's effects can go.
type reach int

const (
	// wholeCluster is the default: the fault may touch brokers, coordinators or the cluster's settings.
	wholeCluster reach = iota
	// ownRun is for a fault that touches nothing but the run's own clients, proxies and topics.
	ownRun
)

// StaysInRun says that another run on the same cluster cannot notice the fault. A mix counts as one that can be
// noticed, since only a plan knows what it fires.
func (f Fault) StaysInRun() bool {
	k := f.kind()
	return k.reach == ownRun && k.expand == nil
}

// StaysInRun says that no fault of the plan can be noticed by another run on the same cluster.
func (p Plan) StaysInRun() bool {
	for _, planned := range p.Faults {
		if planned.LeftOut != "" {
			continue
		}
		for _, f := range planned.withMembers() {
			if f.kind().reach != ownRun {
				return false
			}
		}
	}
	return true
}
