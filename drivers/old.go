package drivers

// Names that go once nothing switches on them.
const (
	Java       = "java"
	Librdkafka = "librdkafka"
	Sarama     = "sarama"
	KafkaGo    = "kafka-go"
	FranzGo    = "franz-go"
)
