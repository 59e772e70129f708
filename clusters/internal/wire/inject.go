package wire

import (
	"slices"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// injection is an Inject rule's claim on one request.
type injection struct {
	rule    *Rule
	request kmsg.Request
	// given is the error that the client gets.
	given *kerr.Error
	// forwards says that the broker gets the request, and that the error takes the place of its success.
	forwards bool
	// frame is the response with the error. For Metadata it is made from the broker's.
	frame []byte
}

// newInjection returns nil if no broker would answer this request with the rule's error, or with one in its place.
func newInjection(rule *Rule, h header, body []byte) *injection {
	request := h.request(body).Decode()
	if request == nil {
		return nil
	}
	in := &injection{rule: rule, request: request, given: errorFor(request, rule.Error)}
	if in.given == nil {
		return nil
	}
	if kmsg.Key(h.key) == kmsg.Metadata {
		in.forwards = true
		return in
	}
	response := refusal(request, in.given.Code)
	if response == nil {
		return nil
	}
	in.frame = h.responseFrame(response)
	produce, isProduce := request.(*kmsg.ProduceRequest)
	// With acks=1, nothing can go wrong between the append and the answer.
	in.forwards = rule.AfterWrite && slices.Contains(ErrorsOf(kmsg.Key(h.key)).AfterWrite, in.given) &&
		(!isProduce || produce.Acks == -1)
	return in
}

// inject returns the claim of the first rule that takes a request, or nil.
func (s *session) inject(h header, body []byte) (in *injection) {
	taken := s.take(Inject, h.key, func(r *Rule) bool {
		in = newInjection(r, h, body)
		return in != nil
	})
	if taken == nil {
		return nil
	}
	return in
}

// replace returns the response that takes the place of the broker's. It is nil if that has errors of its own, which
// the client must see.
func (in *injection) replace(h header, body []byte) []byte {
	request, isMetadata := in.request.(*kmsg.MetadataRequest)
	if !isMetadata {
		if granted, refused := outcomes(h, body); granted == 0 || refused > 0 {
			return nil
		}
		return in.frame
	}
	response := &kmsg.MetadataResponse{Version: h.version}
	if response.ReadFrom(body) != nil || !spoilMetadata(request, response, in.given.Code) {
		return nil
	}
	return h.responseFrame(response)
}

// finish closes the claim, and says whether a client got the error.
func (in *injection) finish(delivered bool) {
	if delivered && in.given != in.rule.Error {
		in.rule.noteStandIn(in.given)
	}
	in.rule.finish(delivered)
}
