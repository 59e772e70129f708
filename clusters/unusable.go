package clusters

// UnusableError says that this machine cannot start a cluster for any scenario, so trying the next is no use. Its
// message holds the remedy.
type UnusableError struct{ Err error }

func (e *UnusableError) Error() string { return e.Err.Error() }

func (e *UnusableError) Unwrap() error { return e.Err }
