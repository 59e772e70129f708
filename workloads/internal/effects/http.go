package effects

import (
	"context"
	"encoding/json"
	"net/url"
	"regexp"
	"strings"
	"sync"

	"github.com/ordeal-harness/ordeal/internal/util/keyerr"
	"github.com/ordeal-harness/ordeal/workloads/internal/environment"
	"github.com/ordeal-harness/ordeal/workloads/internal/receiver"
	"github.com/ordeal-harness/ordeal/workloads/internal/spec"
)

const httpKey = "http"

var methodAndPath = regexp.MustCompile(`^([A-Z]+ )?/[^\s?#]*$`)

// httpKind is `http: /PATH`: each call of that path under {{receiver}} is one effect, in the order of arrival.
func httpKind() kind {
	// No topic has a space or a slash in its name.
	log := func(s Stage, e spec.Effect) string { return strings.TrimSpace(s.Name + " " + e.Source[httpKey]) }
	return kind{
		key: httpKey,
		validate: func(e spec.Effect, earlier []spec.Effect) error {
			if !methodAndPath.MatchString(e.Source[httpKey]) {
				return keyerr.Errorf(httpKey, "give the path that the application calls under {{receiver}}, "+
					"such as /charges or POST /orders/{id}/charges")
			}
			var patterns []string
			for _, other := range earlier {
				if other.Source[httpKey] != "" {
					patterns = append(patterns, other.Source[httpKey])
				}
			}
			return keyerr.Under(httpKey, receiver.CheckPatterns(append(patterns, e.Source[httpKey])))
		},
		stream: func(run Run, e spec.Effect) (Stream, error) {
			s := &callStream{log: environment.TopicPartition{Topic: log(run.Stage, e)}, followed: make(chan struct{})}
			run.receiver.Handle(e.Source[httpKey], s.take)
			return s, nil
		},
		log:   log,
		calls: true,
	}
}

type callStream struct {
	log environment.TopicPartition
	// followed is closed once Follow has been called.
	followed chan struct{}

	mu sync.Mutex
	// report is nil after Follow has returned.
	report func(Effect)
	calls  int64
}

func (s *callStream) Follow(ctx context.Context, report func(Effect)) error {
	s.report = report
	close(s.followed)
	<-ctx.Done()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.report = nil
	return nil
}

// CheckCaughtUp has nothing to wait for, since a call is reported before it is answered.
func (s *callStream) CheckCaughtUp(context.Context) error { return nil }

func (s *callStream) take(call receiver.Call) {
	e := Effect{Body: call.Body, Headers: map[string]string{}, Params: call.Params, Unreadable: call.Refused}
	for name := range call.Headers {
		e.Headers[name] = call.Headers.Get(name)
	}
	if strings.HasPrefix(call.Headers.Get("Content-Type"), "application/x-www-form-urlencoded") {
		e.Body = formAsJSON(e.Body)
	}
	<-s.followed
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.report != nil {
		e.Position = &Position{TopicPartition: s.log, Offset: s.calls}
		s.calls++
		s.report(e)
	}
}

// formAsJSON leaves JSON as it is, since curl and Python's urllib call any body a form.
func formAsJSON(body []byte) []byte {
	form, err := url.ParseQuery(string(body))
	if err != nil || json.Valid(body) || !strings.Contains(string(body), "=") {
		return body
	}
	fields := map[string]string{}
	for name := range form {
		fields[name] = form.Get(name)
	}
	object, _ := json.Marshal(fields) // strings cannot fail
	return object
}
