package clusters

import (
	"context"
	"errors"
	"fmt"

	"github.com/ordeal-harness/ordeal/clusters/internal/containers"
	"github.com/ordeal-harness/ordeal/clusters/internal/image"
	"github.com/ordeal-harness/ordeal/internal/util/dockerapi"
)

// Finding is one thing that Diagnose looked at.
type Finding struct {
	Name   string `json:"name"`
	OK     bool   `json:"ok"`
	Detail string `json:"detail"`
}

// NewFinding has the detail if err is nil, and otherwise fails with its text.
func NewFinding(name, detail string, err error) Finding {
	if err != nil {
		return Finding{Name: name, Detail: err.Error()}
	}
	return Finding{Name: name, OK: true, Detail: detail}
}

// Diagnose says whether this machine can run the default cluster in Docker, with the host's Kafka or Image. It takes
// the steps that a run takes before Kafka starts, up to the first that fails, and so has the same messages. It leaves
// only the agent's image behind. note is told of slow steps.
func Diagnose(ctx context.Context, h Host, note func(string)) []Finding {
	e, err := dockerapi.Connect(ctx)
	if err != nil {
		return []Finding{NewFinding("docker", "", err)}
	}
	defer e.Close()
	info, err := e.Machine(ctx)
	engine := fmt.Sprintf("Engine %s, API %s, at %s", info.ServerVersion, e.ClientVersion(), e.Address())
	findings := []Finding{NewFinding("docker", engine, err)}
	if err != nil {
		return findings
	}
	if err := dockerapi.CheckMemory(info.MemTotal, UsualNodes); err != nil {
		return append(findings, NewFinding(string(containers.NeedsMemory), "", err))
	}
	agentImage, err := image.Agent(ctx, e, note)
	findings = append(findings, NewFinding("agent", agentImage.Name+" is present", err))
	if err != nil {
		return findings
	}
	err = containers.Try(ctx, e, agentImage, UsualNodes, true)
	findings = append(findings, trialFindings(err)...)
	if errors.Is(err, dockerapi.ErrHung) {
		return findings
	}
	h.Kind = Docker
	return append(findings, diagnoseImage(ctx, e, h.For(Spec{})))
}

// trialFindings lists the needs that the trial met, and the one at which it failed.
func trialFindings(err error) (findings []Finding) {
	unmet, named := errors.AsType[*containers.UnmetError](err)
	for _, step := range []struct {
		need containers.Need
		met  string
	}{
		{containers.NeedsContainer, "started a container, and reached it"},
		{containers.NeedsRules, "set the nftables rules that cut links"},
		{containers.NeedsMemory, "enough for one controller and three brokers"},
		{containers.NeedsPause, "paused a container"},
	} {
		if err != nil && (!named || unmet.Need == step.need) {
			return append(findings, NewFinding(string(step.need), "", err))
		}
		findings = append(findings, NewFinding(string(step.need), step.met, nil))
	}
	return findings
}

func diagnoseImage(ctx context.Context, e *dockerapi.Engine, h Host) Finding {
	names := image.Candidates(h.Image, h.Kafka)
	present, found, err := findPromptly(ctx, e, names...)
	if found || err != nil {
		return NewFinding("image", present.Name+" is present", err)
	}
	detail := "the first run pulls " + names[0]
	if h.Image != "" {
		return NewFinding("image", detail, nil)
	}
	if err := image.CanBuild(); err != nil {
		return NewFinding("image", detail+"; none could be built instead: "+err.Error(), nil)
	}
	return NewFinding("image", detail+", or builds "+image.Local(h.Kafka)+" if that fails", nil)
}
