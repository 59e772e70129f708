package receiver

import (
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"regexp"
	"sync"

	"github.com/ordeal-harness/ordeal/internal/util/wait"
)

const (
	maxBody = 1 << 20
	// maxShown is as much of a body that is too large as a Call has.
	maxShown = 1 << 10
)

var wildcard = regexp.MustCompile(`\{(\w+)(?:\.\.\.)?\}`)

// Call is a request that has arrived.
type Call struct {
	Body    []byte
	Headers http.Header
	// Params holds the query, and the wildcards of the path.
	Params map[string]string
	// Refused says why the call was not taken, if it was not. Body is then only its start.
	Refused error
}

// Receiver is safe for concurrent use.
type Receiver struct {
	listener net.Listener
	server   *http.Server
	mux      *http.ServeMux
	serving  sync.WaitGroup

	// mu also puts the calls in one order.
	mu       sync.Mutex
	handlers map[string][]func(Call)
	faults   []*Fault
	stray    string
	closed   bool
}

// CheckPatterns says why a Receiver could not serve the last of these patterns beside the others.
func CheckPatterns(patterns []string) (err error) {
	defer func() {
		if recover() != nil { // it is how a ServeMux refuses a pattern
			err = errors.New("it is not a path, or it overlaps an earlier one: " +
				"write one such as /charges or POST /orders/{id}/charges")
		}
	}()
	mux := http.NewServeMux()
	served := map[string]bool{}
	for _, pattern := range patterns {
		if !served[pattern] {
			mux.Handle(pattern, http.NotFoundHandler())
		}
		served[pattern] = true
	}
	return nil
}

// Start serves on a free port until Close.
func Start() (*Receiver, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, fmt.Errorf("start the HTTP receiver: %w", err)
	}
	r := &Receiver{listener: listener, mux: http.NewServeMux(), handlers: map[string][]func(Call){}}
	r.server = &http.Server{
		// There is no time limit on a request, since a fault may freeze its sender for any time.
		Handler: http.HandlerFunc(r.route), MaxHeaderBytes: 64 << 10, ErrorLog: log.New(io.Discard, "", 0),
	}
	r.serving.Go(func() { _ = r.server.Serve(listener) }) // it ends with Close
	return r, nil
}

// URL has no path.
func (r *Receiver) URL() string { return "http://" + r.listener.Addr().String() }

// Handle gives take each call that matches a pattern of net/http, one at a time and before it is answered.
func (r *Receiver) Handle(pattern string, take func(Call)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.handlers[pattern] == nil {
		r.mux.HandleFunc(pattern, r.serve)
	}
	r.handlers[pattern] = append(r.handlers[pattern], take)
}

// Stray returns the method and path of the last call that matched no pattern, or "".
func (r *Receiver) Stray() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.stray
}

// Close closes all connections. No call is taken after it has returned.
func (r *Receiver) Close() {
	r.mu.Lock()
	r.closed = true
	r.mu.Unlock()
	_ = r.server.Close()
	r.serving.Wait()
}

func (r *Receiver) route(w http.ResponseWriter, request *http.Request) {
	if _, pattern := r.mux.Handler(request); pattern == "" {
		r.mu.Lock()
		r.stray = request.Method + " " + request.URL.Path
		r.mu.Unlock()
	}
	r.mux.ServeHTTP(w, request)
}

func (r *Receiver) serve(w http.ResponseWriter, request *http.Request) {
	body, err := io.ReadAll(http.MaxBytesReader(w, request.Body, maxBody))
	call := Call{Body: body, Headers: request.Header, Params: params(request)}
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		call.Body = body[:maxShown]
		call.Refused = fmt.Errorf("its body is over the limit of %d MiB", maxBody>>20)
	} else if err != nil {
		panic(http.ErrAbortHandler) // the caller died in the middle of it
	}
	fault := r.take(request.Pattern, call)
	wait.For(request.Context(), fault.Latency)
	switch {
	case fault.DropAnswer:
		panic(http.ErrAbortHandler)
	case fault.Fail:
		http.Error(w, "a fault of Ordeal's", http.StatusServiceUnavailable)
	case call.Refused != nil:
		http.Error(w, call.Refused.Error(), http.StatusRequestEntityTooLarge)
	default:
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, "{}\n")
	}
}

// take hands a call over, unless a fault refuses it. It returns all the faults that are on, as one.
func (r *Receiver) take(pattern string, call Call) (all Fault) {
	r.mu.Lock()
	defer r.mu.Unlock()
	all.Fail = r.closed
	for _, f := range r.faults {
		all.Latency += f.Latency
		all.Fail = all.Fail || f.Fail
		all.DropAnswer = all.DropAnswer || f.DropAnswer
		f.calls++
	}
	for i := 0; i < len(r.handlers[pattern]) && !all.Fail; i++ {
		r.handlers[pattern][i](call)
	}
	return all
}

func params(request *http.Request) map[string]string {
	all := map[string]string{}
	for name, values := range request.URL.Query() {
		all[name] = values[0]
	}
	for _, match := range wildcard.FindAllStringSubmatch(request.Pattern, -1) {
		all[match[1]] = request.PathValue(match[1])
	}
	return all
}
