package nemesis

import "time"

// Fault is one entry of a scenario's `faults`. A kind takes only the keys that mean something to it.
type Fault struct {
	Kind     string         `yaml:"kind" json:"kind" required:"true" enum:"kill,stop,pause,rolling-restart,power-loss,wipe-disk,isolate,split,packet-loss,delay,throttle,cut-clients,reset-connections,drop-ack,late-request,inject-error,add-partitions,move-leader,reassign,crash-consumer,freeze-consumer,crash-producer,scale-consumers,sink-outage,poison,command,mix" doc:"What breaks."`
	Target   string         `yaml:"target" json:"target,omitempty" doc:"A role, resolved at each firing: leader, follower, controller, zookeeper, group-coordinator, transaction-coordinator, random, minority, majority or all. Or a node id."`
	At       *time.Duration `yaml:"at" json:"at,omitempty" doc:"When it first fires, from the start of the load. The default is a third of the duration, or a seeded time within the first interval of every."`
	Every    time.Duration  `yaml:"every" json:"every,omitempty" min:"100ms" doc:"Fire again at about this interval."`
	For      time.Duration  `yaml:"for" json:"for,omitempty" min:"1ms" max:"10m" doc:"How long each firing lasts before it is repaired."`
	When     string         `yaml:"when" json:"when,omitempty" enum:"election,rebalance,commit,repair" doc:"A moment that each firing waits for: a new leader, a member joining, a commit on its way to the broker, or the repair of another fault."`
	Optional bool           `yaml:"optional" json:"optional,omitempty" doc:"Leave the fault out where the cluster cannot do it."`

	Partition *int          `yaml:"partition" json:"partition,omitempty" min:"0" doc:"The partition that leader, follower, move-leader and reassign mean. The default is a seeded choice."`
	To        int           `yaml:"to" json:"to,omitempty" min:"1" max:"1000" doc:"add-partitions: the new number of partitions. scale-consumers: the number of members, at most 64."`
	Kafka     string        `yaml:"kafka" json:"kafka,omitempty" doc:"rolling-restart: the version to restart onto."`
	From      string        `yaml:"from" json:"from,omitempty" enum:"all,brokers,controllers" doc:"isolate: the nodes that the target is cut from."`
	Shape     string        `yaml:"shape" json:"shape,omitempty" enum:"halves,bridge,one-way" doc:"split: how the network is split."`
	Between   string        `yaml:"between" json:"between,omitempty" enum:"clients,nodes" doc:"delay: whether it slows the target's answers to clients or its traffic with other nodes."`
	Percent   int           `yaml:"percent" json:"percent,omitempty" min:"1" max:"100" doc:"packet-loss: the share of packets dropped. power-loss: the share of the unflushed tail that is lost."`
	Latency   time.Duration `yaml:"latency" json:"latency,omitempty" min:"1ms" max:"1m" doc:"delay: the time added."`
	Rate      int           `yaml:"rate" json:"rate,omitempty" min:"1000" doc:"throttle: the bytes a second that pass."`
	Request   string        `yaml:"request" json:"request,omitempty" doc:"drop-ack, late-request, inject-error, delay: the type of request, such as Produce, OffsetCommit or EndTxn."`
	Error     string        `yaml:"error" json:"error,omitempty" doc:"inject-error: Kafka's name of the error, such as NOT_ENOUGH_REPLICAS."`
	Count     int           `yaml:"count" json:"count,omitempty" min:"1" doc:"drop-ack, late-request, inject-error: how many requests each firing hits."`
	Command   []string      `yaml:"run" json:"run,omitempty" doc:"command: the program and its arguments, run with no shell. {{broker}}, {{host}}, {{port}} and {{topic}} are filled in."`
	Repair    []string      `yaml:"repair" json:"repair,omitempty" doc:"command: the program that undoes it, if there is something to undo."`
	Kinds     []string      `yaml:"kinds" json:"kinds,omitempty" doc:"mix: the kinds to draw from. The default is all that the set-up should survive."`
}
