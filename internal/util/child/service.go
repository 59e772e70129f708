package child

import (
	"context"
	"io"
)

// Service is a Process that can be shut down gracefully.
type Service struct {
	*Process
	output *Output
}

// StartService is Start for a program with no input and one log.
func StartService(ctx context.Context, argv, env []string, log io.Writer) (*Service, error) {
	output, err := NewOutput(log)
	if err != nil {
		return nil, err
	}
	p, err := Start(ctx, argv, env, nil, output.File, output.File)
	if err != nil {
		output.Close()
		return nil, err
	}
	closeAll(output.File)
	return &Service{Process: p, output: output}, nil
}

// Terminate sends SIGTERM to the program and all its children. A wrapper such as `sh -c` or `go run` dies of that at
// once, so the service has ended only when nothing holds its output any more, or it is killed.
func (s *Service) Terminate() {
	s.lingerUntil.Store(&s.output.copied)
	select {
	case <-s.ended:
	default:
		_ = s.signal(terminate) // a program that has just exited needs none
	}
}

// Wait returns how the program ended, once all that it printed is in the log.
func (s *Service) Wait() string {
	status := s.Process.Wait()
	s.output.Close()
	return status
}
