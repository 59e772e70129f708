package history

// FillMissing gives a header the fields that its writer does not set yet.
func FillMissing(h Header) Header {
	if h.FaultKinds == nil {
		h.FaultKinds = version1FaultKinds()
	}
	return h
}
