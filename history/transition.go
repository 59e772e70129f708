package history

// FillMissing gives a header the fields that its writer does not set yet.
func FillMissing(h Header) Header {
	old := FromVersion1(h)
	if !h.Cluster.Driven {
		h.Cluster = old.Cluster
	}
	if h.FaultKinds == nil {
		h.FaultKinds = old.FaultKinds
	}
	if h.Scopes == nil {
		h.Scopes = old.Scopes
		h.Groups = old.Groups
	}
	return h
}
