package audit

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/ordeal-harness/ordeal/internal/usecase/audit/framework"
	"github.com/ordeal-harness/ordeal/internal/usecase/audit/library"
	"github.com/ordeal-harness/ordeal/internal/util/spelling"
)

// A file may configure several clients of a role, and may do so for several profiles. A run has one client for each
// file, so an audit judges those that leave the most open. What passes for them passes for the rest.

// exposure is what may keep some settings from passing.
type exposure struct {
	risks []string
	// unmodelled holds the properties that matter and cannot be modelled.
	unmodelled []string
	// removes counts the topic's settings that have a run remove records, which may show what no rule knows.
	removes int
}

func (e exposure) all() []string { return slices.Concat(e.risks, e.unmodelled) }

// exposure returns that of the inputs with one of their files replaced.
func (in inputs) exposure(f *file, r Request) (exposure, error) {
	*in.fileOf(f.role) = f
	m, err := in.resolve()
	if err != nil {
		return exposure{}, err
	}
	e := exposure{risks: m.risks(r.Claim), removes: len(m.removalConfig)}
	for _, s := range (&Audit{Request: r, models: setup{m}}).unmodelled() {
		if s.Matters {
			e.unmodelled = append(e.unmodelled, s.Name)
		}
	}
	return e, nil
}

// withWeakestClients returns the inputs with the clients that are to be judged. It is an error if the verdict hangs
// on a profile that was not named.
func (in inputs) withWeakestClients(r Request) (inputs, error) {
	for _, f := range []**file{&in.producer, &in.consumer, &in.topic} {
		if source := (*f).source; len(source.Clients) < 2 && len(source.OtherProfiles) == 0 {
			continue
		}
		weakest, exposed, err := in.weakest(*f, r)
		if err != nil {
			return in, err
		}
		*f = weakest
		if err := in.checkOtherProfiles(weakest, exposed, r); err != nil {
			return in, err
		}
	}
	return in, nil
}

func checkChannels(wanted []string, all []inputs) error {
	var known []string
	for _, in := range all {
		for _, f := range []*file{in.producer, in.consumer, in.topic} {
			known = append(known, channelNames(f.source.Clients)...)
		}
	}
	for _, name := range wanted {
		if !slices.Contains(known, name) {
			return fmt.Errorf("--channel %s is not in the files; %s", spelling.Quote(name), spelling.Hint(name, known))
		}
	}
	return nil
}

func channelName(c *framework.Client) string { return cmp.Or(c.Channel, "default") }

func channelNames(clients []*framework.Client) (names []string) {
	for _, c := range clients {
		if !c.IfJava {
			names = append(names, channelName(c))
		}
	}
	return names
}

// weakest returns the client with the most risks among those of a file, and what any of them leaves open.
func (in inputs) weakest(f *file, r Request) (_ *file, exposed []string, _ error) {
	clients := slices.DeleteFunc(slices.Clone(f.source.Clients), func(c *framework.Client) bool {
		return !slices.Contains(r.Channels, channelName(c))
	})
	if len(clients) == 0 {
		clients = f.source.Clients
	}
	var (
		weakest *file
		most    exposure
	)
	for _, c := range clients {
		if c.IfJava && in.readerOf(f.role).client.Name() != string(library.Java) {
			continue
		}
		candidate, err := newFile(f.path, f.role, f.source, c)
		if err != nil {
			return nil, nil, err
		}
		e, err := in.exposure(candidate, r)
		if err != nil && c.IfJava { // A service that runs has not loaded its file in that way.
			continue
		} else if err != nil {
			return nil, nil, err
		}
		exposed = append(exposed, e.all()...)
		worse := cmp.Or(len(e.risks)-len(most.risks), len(e.unmodelled)-len(most.unmodelled),
			e.removes-most.removes) > 0
		if weakest == nil || worse {
			weakest, most = candidate, e
		}
	}
	if len(channelNames(clients)) > 1 {
		weakest.rules = append(weakest.rules, fmt.Sprintf("of the %ss %s, the weakest is judged: %s (--channel)",
			f.role, strings.Join(channelNames(clients), ", "), channelName(weakest.client)))
	}
	slices.Sort(exposed)
	return weakest, slices.Compact(exposed), nil
}

// checkOtherProfiles refuses a file in which another profile would get another verdict. If the file itself chooses a
// profile, only a weaker one counts.
func (in inputs) checkOtherProfiles(f *file, exposed []string, r Request) error {
	for _, profile := range f.source.OtherProfiles {
		other, err := r.readFile(f.path, f.role, profile)
		var theirs []string
		if err == nil {
			_, theirs, err = in.weakest(other, r)
		}
		weaker := slices.ContainsFunc(theirs, func(name string) bool { return !slices.Contains(exposed, name) })
		if err != nil || weaker || len(theirs) != len(exposed) && !f.source.NamesProfile {
			return fmt.Errorf("%s: the profile %s changes what the %s guarantees; "+
				"give --profile with the one that is deployed, or --profile default",
				f.path, spelling.Quote(profile), f.role)
		}
	}
	return nil
}

// fileRules returns the rules of every file, each once, since a file may serve both roles.
func (in inputs) fileRules() (rules []string) {
	for _, rule := range slices.Concat(in.producer.rules, in.consumer.rules, in.topic.rules) {
		if !slices.Contains(rules, rule) {
			rules = append(rules, rule)
		}
	}
	return rules
}
