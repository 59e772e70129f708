package application

import (
	"strconv"

	"github.com/ordeal-harness/ordeal/internal/util/child"
)

func (in *Instances) launch(s *slot) (process, error) {
	argv, variables := in.env.Secrets.Program(in.spec.Program(in.spec.Command, in.placeholders(s)))
	if in.spec.Image == "" {
		return child.StartService(s.ctx, argv, variables, s.log)
	}
	run := imageRun{Image: in.spec.Image, Args: argv, Env: variables, Log: s.log, Watch: s.tap.Watch}
	if port, local := localPort(in.spec.Receiver); local {
		run.In = []int{port}
	}
	if port, local := localPort(s.url); local {
		run.Out = []int{port}
	}
	return startImage(s.ctx, run)
}

func (in *Instances) placeholders(s *slot) map[string]string {
	values := in.spec.RunPlaceholders(s.tap.Seeds())
	values["instance"] = strconv.Itoa(s.number)
	values["port"] = strconv.Itoa(s.port)
	if in.spec.Receiver != "" {
		values["receiver"] = in.spec.Receiver
	}
	return values
}

// driveURL is empty unless the stage is driven.
func (in *Instances) driveURL(s *slot) string {
	if in.spec.Drive == nil {
		return ""
	}
	filled, _ := in.env.Secrets.Program(in.spec.Program([]string{in.spec.Drive.HTTP}, in.placeholders(s)))
	return filled[0]
}
