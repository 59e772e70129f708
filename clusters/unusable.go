package clusters

// UnusableError says that this machine cannot start a cluster for any scenario, so trying the next is no use. Its
// message holds the remedy.
type UnusableError struct{ Err error }

func (e *UnusableError) Error() string { return e.Err.Error() }

func (e *UnusableError) Unwrap() error { return e.Err }

// UnsupportedError says that this machine cannot give a cluster what one of the scenario's faults needs. Other
// scenarios may still run.
type UnsupportedError struct{ Err error }

func (e *UnsupportedError) Error() string { return e.Err.Error() }

func (e *UnsupportedError) Unwrap() error { return e.Err }
