package history

// lastType is the highest Type.
const lastType = FollowerRead

// The fields of a line of JSON that are not in a row.
const (
	fieldType = rowFields + iota
	fieldOutcome
	lineFields
)

// fieldSet has a bit for each field.
type fieldSet uint32

func (s fieldSet) has(f field) bool { return s&(1<<f) != 0 }

func (f field) isName() bool { return f >= fieldClient && f <= fieldText }

func (f field) isUnsigned() bool { return f >= fieldID && f <= fieldOp }

// fieldNames are the fields' names in JSON Lines.
var fieldNames = [lineFields]string{
	fieldTime: "time", fieldBegan: "began", fieldID: "id", fieldSource: "source", fieldTxn: "txn",
	fieldOp: "op", fieldSeq: "seq", fieldOffset: "offset", fieldValue: "value", fieldSum: "sum",
	fieldPartition: "partition", fieldClient: "client", fieldGroup: "group", fieldTopic: "topic",
	fieldKey: "key", fieldText: "text", fieldType: "type", fieldOutcome: "outcome",
}

var outcomeNames = [...]string{0: "", OK: "ok", Fail: "fail", Unknown: "unknown"}

const (
	withID      fieldSet = 1 << fieldID
	withTxn     fieldSet = 1 << fieldTxn
	withOp      fieldSet = 1 << fieldOp
	withSeq     fieldSet = 1 << fieldSeq
	withOffset  fieldSet = 1 << fieldOffset
	withValue   fieldSet = 1 << fieldValue
	withClient  fieldSet = 1 << fieldClient
	withGroup   fieldSet = 1 << fieldGroup
	withTopic   fieldSet = 1 << fieldTopic
	withKey     fieldSet = 1 << fieldKey
	withText    fieldSet = 1 << fieldText
	withOutcome fieldSet = 1 << fieldOutcome

	withPartition fieldSet = 1 << fieldPartition
	inPartition            = withTopic | withPartition
	atOffset               = inPartition | withOffset
)

// schema says how a type of event is written in JSON Lines.
type schema struct {
	name string
	// required are the fields with no safe default.
	required fieldSet
	// derived are the fields whose default is not zero.
	derived fieldSet
}

var schemas = [lastType + 1]schema{
	Send:           {"send", withClient | withTopic | withID, withSeq},
	Sent:           {"sent", withID | withOutcome, withPartition | withOffset},
	Poll:           {"poll", withClient | atOffset | withID, withOp},
	Process:        {"process", withClient | withGroup | withID, withPartition | withOffset},
	Read:           {"read", atOffset | withID, 0},
	LogEnd:         {"log-end", atOffset, 0},
	ReadEnd:        {"read-end", atOffset, 0},
	Assign:         {"assign", withClient | inPartition, 0},
	Keep:           {"keep", withClient | inPartition, 0},
	Revoke:         {"revoke", withClient | inPartition, 0},
	Seek:           {"seek", withClient | inPartition, withOffset},
	Crash:          {"crash", withClient, 0},
	Commit:         {"commit", withClient | withGroup | atOffset | withOp, 0},
	Committed:      {"committed", withOp | withOutcome, 0},
	EndOffset:      {"end-offset", atOffset, 0},
	GroupOffset:    {"group-offset", withGroup | atOffset, 0},
	TxnCommit:      {"txn-commit", withClient | withTxn, 0},
	TxnAbort:       {"txn-abort", withClient | withTxn, 0},
	TxnEnd:         {"txn-end", withClient | withTxn | withOutcome, 0},
	Drained:        {"drained", withGroup | atOffset, 0},
	State:          {"state", withGroup | withKey | withValue, 0},
	Probe:          {"probe", withOutcome, 0},
	FaultStart:     {"fault-start", withOp | withValue, 0},
	FaultProof:     {"fault-proof", withOp | withOutcome, 0},
	FaultEnd:       {"fault-end", withOp | withOutcome, 0},
	FaultRecovered: {"fault-recovered", withOp, 0},
	Leader:         {"leader", inPartition | withValue, 0},
	Controller:     {"controller", withValue, 0},
	Phase:          {"phase", withText, 0},
	Problem:        {"problem", withText, 0},
	Join:           {"join", withClient | withGroup, 0},
	FaultTarget:    {"fault-target", withOp | withValue, 0},
	Exempt:         {"exempt", withGroup | withID, 0},
	Input:          {"input", withID | withText, 0},
	Output:         {"output", withGroup | withOutcome, withPartition | withOffset},
	Deduplicated:   {"deduplicated", withGroup | withID, 0},
	WireSetting:    {"wire-setting", withClient | withKey | withText, 0},
	WireProduce:    {"wire-produce", withClient | inPartition | withOutcome, withOffset},
	WireCommit:     {"wire-commit", withClient | withGroup | atOffset | withOutcome, 0},
	WireMember:     {"wire-member", withClient | withGroup | withKey, 0},
	Terminate:      {"terminate", withClient, 0},
	WireAssign:     {"wire-assign", withClient | withGroup | inPartition | withKey | withValue, 0},
	LogStart:       {"log-start", atOffset, 0},
	LiveSeek:       {"live-seek", atOffset, 0},
	LiveRead:       {"live-read", atOffset | withID, 0},
	TopicRecreated: {"topic-recreated", withTopic, 0},
	OffsetDeleted:  {"offset-deleted", withGroup | inPartition, 0},
	ShareAcquire:   {"share-acquire", withClient | withGroup | atOffset | withValue, 0},
	ShareAck:       {"share-ack", withClient | withGroup | atOffset | withValue | withKey | withOutcome, 0},
	Starved:        {"starved", 0, 0},
	FollowerRead:   {"follower-read", inPartition | withValue, 0},
}

// truncatedType is the type of the line that ends the export of a truncated history.
const truncatedType = "truncated"

// String is the type's name in JSON Lines.
func (t Type) String() string {
	if t > lastType {
		return ""
	}
	return schemas[t].name
}

// String is the outcome's name in JSON Lines.
func (o Outcome) String() string {
	if o > Unknown {
		return ""
	}
	return outcomeNames[o]
}
