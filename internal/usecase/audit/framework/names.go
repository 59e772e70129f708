package framework

// The client properties that frameworks set or read.
const (
	acks            = "acks"
	idempotence     = "enable.idempotence"
	inFlight        = "max.in.flight.requests.per.connection"
	transactionalID = "transactional.id"
	linger          = "linger.ms"
	deliveryTimeout = "delivery.timeout.ms"

	autoCommit  = "enable.auto.commit"
	offsetReset = "auto.offset.reset"
	isolation   = "isolation.level"
)

// maxInt is Java's Integer.MAX_VALUE.
const maxInt = "2147483647"

// generatedID stands for a transactional.id that a framework makes up.
const generatedID = "generated"
