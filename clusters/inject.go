package clusters

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/ordeal-harness/ordeal/clusters/internal/wire"
	"github.com/ordeal-harness/ordeal/internal/util/keyerr"
	"github.com/ordeal-harness/ordeal/internal/util/spelling"
)

// The times at which an injected error can come.
const (
	BeforeWrite = "before-write"
	AfterWrite  = "after-write"
)

// RetriableErrors returns the errors that a healthy cluster may give to a type of request, and that a client must
// survive. The first is the default. There are none for an unknown type.
func RetriableErrors(request string) []string {
	key, err := requestKey(request)
	if err != nil {
		return nil
	}
	return errorNames(wire.ErrorsOf(kmsg.Key(key)).Retriable)
}

func errorNames(errors []*kerr.Error) (names []string) {
	for _, e := range errors {
		names = append(names, wire.ErrorName(e))
	}
	return names
}

// injected returns the error, and whether it follows the write.
func (i Interception) injected(key kmsg.Key) (_ *kerr.Error, afterWrite bool, _ error) {
	e, errors := errorNamed(i.Error), wire.ErrorsOf(key)
	onlyAfter := slices.Contains(errors.OnlyAfterWrite, e)
	switch {
	case e == nil:
		return nil, false, keyerr.Errorf("error", "Kafka has no error %q; %s",
			i.Error, spelling.Hint(strings.ToUpper(i.Error), errorNames(errors.All())))
	case !slices.Contains(errors.All(), e):
		return nil, false, keyerr.Errorf("error", "no broker answers %s with %s; use one of %s",
			key.Name(), wire.ErrorName(e), strings.Join(errorNames(errors.All()), ", "))
	case i.Timing == BeforeWrite && onlyAfter:
		return nil, false, keyerr.Errorf("timing", "a broker gives %s only after the write", wire.ErrorName(e))
	case i.Timing == AfterWrite && len(errors.AfterWrite) == 0:
		return nil, false, keyerr.Errorf("timing", "a broker answers %s with no error after a write", key.Name())
	case i.Timing == AfterWrite && !slices.Contains(errors.AfterWrite, e):
		return nil, false, keyerr.Errorf("timing", "after the write, a broker answers %s only with %s",
			key.Name(), strings.Join(errorNames(errors.AfterWrite), ", "))
	}
	return e, onlyAfter || i.Timing == AfterWrite, nil
}

// errorNamed returns nil if Kafka has no such error.
func errorNamed(name string) *kerr.Error {
	const beyondLastCode = 256
	for code := int16(-1); code < beyondLastCode; code++ {
		e := kerr.TypedErrorForCode(code)
		if e != nil && (strings.EqualFold(name, e.Message) || strings.EqualFold(name, wire.ErrorName(e))) {
			return e
		}
	}
	return nil
}

// describeStandIns returns a clause for a proof, or "".
func describeStandIns(rules ...*wire.Rule) (clause string) {
	counts := map[string]int64{}
	for _, rule := range rules {
		for name, count := range rule.StandIns() {
			counts[name] += count
		}
	}
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		clause += fmt.Sprintf("; %d got %s in its place, as they would from a broker", counts[name], name)
	}
	return clause
}
