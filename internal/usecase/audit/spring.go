package audit

import (
	"context"
	"slices"

	"github.com/ordeal-harness/ordeal/internal/usecase/audit/framework"
	"github.com/ordeal-harness/ordeal/internal/usecase/audit/springprobe"
	"github.com/ordeal-harness/ordeal/internal/usecase/exit"
)

// askSpring has Spring Boot itself give the properties of the clients that it makes. With --imitate, or if the probe
// cannot be built or run, the tables' answer stands.
func (a *Audit) askSpring(ctx context.Context, note func(string)) error {
	type place struct{ label, role string }
	var (
		places  []place
		files   []*file
		sources []framework.Sources
	)
	for _, role := range []string{producer, consumer} {
		for _, m := range a.models.each(role) {
			if f := *m.fileOf(role); f.framework.Name == framework.SpringBoot {
				places, files = append(places, place{m.label(role), role}), append(files, f)
				sources = append(sources, f.client.Boot)
			}
		}
	}
	if len(files) == 0 || a.Imitate {
		return nil
	}
	answers, err := springprobe.Ask(ctx, note, sources...)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	for i, f := range files {
		if err != nil {
			files[i] = f.withRule("Ordeal's tables stood in for Spring Boot's binder: " + firstLine(err))
			continue
		}
		bound, err := a.asBound(f, &answers[i])
		if err != nil {
			return exit.With(exit.BadInput, err)
		}
		files[i] = bound.withRule("Spring Boot " + springprobe.Version + "'s own binder gave the clients' properties")
	}
	a.answers.open(ctx, note)
	defer a.answers.close()
	models, err := a.models.with(func(in *inputs) {
		for i, p := range places {
			if in.label(p.role) == p.label {
				*in.fileOf(p.role) = files[i]
			}
		}
	})
	if err != nil {
		return exit.With(exit.BadInput, err)
	}
	a.models = models
	a.Report = a.newReport()
	return nil
}

// asBound reads a file again, with Boot's answer in place of the tables'.
func (r Request) asBound(f *file, answer *framework.Bound) (*file, error) {
	request := fileRequest(f.path, f.role, r.Profile)
	request.ReadFile, request.Bound = r.files.Read, answer
	source, err := framework.Read(request)
	if err != nil {
		return nil, err
	}
	bound, err := newFile(f.path, f.role, source, source.Clients[slices.Index(f.source.Clients, f.client)])
	if err == nil {
		bound.rules = f.rules
	}
	return bound, err
}

func (f file) withRule(rule string) *file {
	f.rules = append(slices.Clone(f.rules), rule)
	return &f
}
