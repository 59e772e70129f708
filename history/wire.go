package history

// The Keys of WireSetting events. A process with several clients may have several values for one.
const (
	// SettingLibrary is the name by which the client library calls itself, and SettingVersion its version.
	SettingLibrary = "library"
	SettingVersion = "version"
	// SettingFramework is FrameworkStreams or FrameworkConnect.
	SettingFramework = "framework"
	// SettingAcks is "0", "1" or "all".
	SettingAcks = "acks"
	// SettingIdempotence is "true" or "false". SettingTransactional is only recorded as "true".
	SettingIdempotence   = "enable.idempotence"
	SettingTransactional = "transactional"
	SettingIsolation     = "isolation.level"
	SettingGroupProtocol = "group.protocol"
	// SettingRecording is "cut short" in the last wire event of a run that had too many.
	SettingRecording = "recording"
)

// The frameworks that show on the wire.
const (
	FrameworkStreams = "Kafka Streams"
	FrameworkConnect = "Kafka Connect"
)

// ShareProtocol is the SettingGroupProtocol of a member of a share group.
const ShareProtocol = "share"

// ProduceIdempotent is the Key of a WireProduce whose batch has a producer id.
const ProduceIdempotent = "idempotent"

// AssignPolled is the Text of a WireAssign for a partition that a member polled, and had not been assigned.
const AssignPolled = "polled"

// The Keys of WireMember events.
const (
	// MemberAssigned says that a rebalance has given the member its assignment.
	MemberAssigned = "assigned"
	// MemberRebalancing says that the member asked to join, for the first time or again.
	MemberRebalancing = "rebalancing"
	// MemberLeft says that it left by itself.
	MemberLeft = "left"
	// MemberEvicted says that the coordinator had dropped it from the group.
	MemberEvicted = "evicted"
)

// The traits of faults on the receiver of a service's calls.
const (
	// RefusesCalls says that calls get an error, and have no effect.
	RefusesCalls Trait = "refuses-calls"
	// WithholdsAnswers says that calls have their effect, and their answers come late or never.
	WithholdsAnswers Trait = "withholds-answers"
)
