package protocol

// Command is a program for the agent to start.
type Command struct {
	// ID tells this process from the agent's others.
	ID   int64
	Argv []string
	// Env is added to the agent's own. Dir is the working directory, or empty for the agent's.
	Env []string
	Dir string
}

// Output is what a process has printed, on either stream, since it was last asked.
type Output struct {
	Text []byte
	// Exited says that no more follows. Status is then as a shell gives it: 128 plus the signal, if one ended it.
	Exited bool
	Status int
}

// Signal is for a process. Its Name is SIGTERM, SIGKILL, SIGSTOP or SIGCONT.
type Signal struct {
	ID   int64
	Name string
}
