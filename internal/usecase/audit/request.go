package audit

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ordeal-harness/ordeal/checker"
	"github.com/ordeal-harness/ordeal/history"
	"github.com/ordeal-harness/ordeal/internal/usecase/audit/patch"
	"github.com/ordeal-harness/ordeal/internal/util/spelling"
)

// Request is what the user asks for.
type Request struct {
	// Producer, Consumer and Topic are the paths of files. An empty one stands for the defaults.
	// A client's may be written LIBRARY=FILE.
	Producer, Consumer, Topic string
	// MoreProducers and MoreConsumers are the files of further clients of the same topic.
	MoreProducers, MoreConsumers []string
	// Profile lists the Spring profiles that are deployed, with commas between.
	Profile string
	// Channels names the channels, bindings or prefixes to judge, where a file has several.
	Channels []string
	Claim    history.Claim
	// Client is empty for the library whose property names the files use.
	Client string
	// Imitate keeps to the built-in client.
	Imitate bool
	// Ignore names properties that cannot be modelled, and that the user knows not to matter.
	Ignore []string
	Service

	// files holds each file as it was first read, with any edits since.
	files *patch.Files
	// answers is nil unless the real library is asked.
	answers *answers
	// imitatedCleaner says that the run's cluster does not compact as Kafka does. It is known only at the run.
	imitatedCleaner bool
}

// Service holds the facts about a service that no property states. An audit assumes those that are zero.
type Service struct {
	// Commit says when it commits offsets, if auto-commit is off.
	Commit string
	// Processing says where it processes records: inline, or in a pool or keyed-pool of workers.
	Processing string
	// Replicas is its topic's replication factor.
	Replicas int
	// MinISR is its topic's min.insync.replicas.
	MinISR int
	// OnFailure says what it does with a record whose processing keeps failing.
	OnFailure string
	// Deduplicate says that it drops a record whose id it has seen.
	Deduplicate bool
	// Keyless says that its records have no Kafka key.
	Keyless bool
	// AddPartitions says that its topic may gain partitions.
	AddPartitions bool
}

// The values of Service.Commit, Processing and OnFailure, which are a scenario's.
const (
	afterProcessing  = "after-processing"
	beforeProcessing = "before-processing"
	inSink           = "in-sink"
	transactional    = "transactional"
	// auto is only ever a model's, and comes from the properties.
	auto = "auto"

	inline    = "inline"
	pool      = "pool"
	keyedPool = "keyed-pool"

	pause = "pause"
	skip  = "skip"
)

func (r *Request) normalize() {
	for _, word := range []*string{&r.Claim.Delivery, &r.Claim.Order, &r.Commit, &r.Processing, &r.OnFailure} {
		*word = strings.ToLower(*word)
	}
}

func (r Request) validate() error {
	if err := checker.ValidateClaim(r.Claim); err != nil {
		return fmt.Errorf("--%w", err)
	}
	switch {
	case !slices.Contains([]string{"", afterProcessing, beforeProcessing, inSink, transactional}, r.Commit):
		return fmt.Errorf("--commit %s is not known; use after-processing, before-processing, in-sink or transactional",
			spelling.Quote(r.Commit))
	case !slices.Contains([]string{"", inline, pool, keyedPool}, r.Processing):
		return fmt.Errorf("--processing %s is not known; use inline, pool or keyed-pool", spelling.Quote(r.Processing))
	case !slices.Contains([]string{"", pause, skip}, r.OnFailure):
		return fmt.Errorf("--on-failure %s is not known; use pause or skip", spelling.Quote(r.OnFailure))
	case r.MinISR < 0 || r.MinISR > 5:
		return errors.New("--min-insync-replicas must be from 1 to 5")
	case r.Replicas < 0 || r.Replicas > 5:
		return errors.New("--replicas must be from 1 to 5")
	}
	return cmp.Or(checkSources(producer, r.producerSources()), checkSources(consumer, r.consumerSources()))
}

// inputs is all that the user has given of one pair of clients, with the files read.
type inputs struct {
	pair
	ofProducer, ofConsumer    reader
	answers                   *answers
	producer, consumer, topic *file
	imitatedCleaner           bool
	Service
}

func (r Request) read(files pair) (inputs, error) {
	p, errProducer := r.readFile(files.producer.path, producer, r.Profile)
	c, errConsumer := r.readFile(files.consumer.path, consumer, r.Profile)
	t, errTopic := r.readFile(r.Topic, topic, r.Profile)
	if err := cmp.Or(errProducer, errConsumer, errTopic); err != nil {
		return inputs{}, err
	}
	if !p.hasOwnRole() && !c.hasOwnRole() && (p.hasOtherRole() || c.hasOtherRole()) {
		return inputs{}, errors.New("neither file has a property of its own role, and one has the other role's; " +
			"are --producer and --consumer swapped?")
	}
	in := inputs{
		pair: files, answers: r.answers, producer: p, consumer: c, topic: t, Service: r.Service,
		imitatedCleaner: r.imitatedCleaner,
	}
	if files.ownLibraries {
		in.ofProducer, errProducer = ownReader(files.producer.library, r.Client, p)
		in.ofConsumer, errConsumer = ownReader(files.consumer.library, r.Client, c)
	} else {
		in.ofProducer, errProducer = chooseReader(r.Client, p, c)
		in.ofConsumer = in.ofProducer
	}
	if err := cmp.Or(errProducer, errConsumer); err != nil {
		return inputs{}, err
	}
	r.answers.about(in.ofProducer.client, in.ofConsumer.client)
	return in, nil
}

// readerOf returns the library that reads the consumer's file, or else the producer's.
func (in *inputs) readerOf(role string) *reader {
	if role == consumer {
		return &in.ofConsumer
	}
	return &in.ofProducer
}
