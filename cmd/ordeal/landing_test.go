package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// consumerLogs returns what the drivers of a run's consumers printed.
func consumerLogs(t *testing.T, dir string) (text string) {
	t.Helper()
	paths, _ := filepath.Glob(filepath.Join(dir, "logs", "*consumer*.log"))
	for _, path := range paths {
		content, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		text += string(content)
	}
	return text
}

func TestAnErrorHitsTheApplicationAndNotTheProducerThatFeedsIt(t *testing.T) {
	besideRelay(t)
	expect(t, 1, "lost-delivery", embedded(t, "run", "ignores-errors.yaml")...)
}

func TestAnIdleFetchDoesNotUseUpAnError(t *testing.T) {
	needTools(t, "mvn", "javac")
	// A pass needs two records of one key among so few. With this seed, they are the third and the sixth.
	args := embedded(t, "run", "testdata/landing/idle-fetch-error.yaml", "--client", "java", "--seed", "8")
	expect(t, 0, "inject-error landed", args...)
	if logs := consumerLogs(t, args[len(args)-1]); !strings.Contains(logs, "Not authorized to read") {
		t.Errorf("the consumer did not get the error:\n%s", logs)
	}
}

func TestLibrdkafkaCanReadARefusedFetch(t *testing.T) {
	needTools(t, "python3")
	args := embedded(t, "run", "testdata/landing/fetch-error.yaml", "--client", "librdkafka")
	expect(t, 0, "inject-error landed", args...)
	if logs := consumerLogs(t, args[len(args)-1]); strings.Contains(logs, "parse failure") {
		t.Errorf("the consumer could not read the error:\n%s", logs)
	}
}

func TestAFailedRepairIsNamedAsThat(t *testing.T) {
	args := embedded(t, "run", "testdata/landing/repair-fails.yaml", "--json")
	o := expect(t, 3, "the repair of command failed", args...)
	if faults := o.result(t).Faults; len(faults) != 1 || !faults[0].Landed {
		t.Errorf("the fault itself landed, and the result has %+v", faults)
	}
}

// The other member takes its partitions, so nothing else shows that it is gone.
func TestAConsumerThatItsLibraryGivesUpHasDied(t *testing.T) {
	for client, refusal := range map[string]string{
		"librdkafka": "FENCED_INSTANCE_ID}]\nconsumers: {membership: static}",
		"java":       "FENCED_INSTANCE_ID}]\nconsumers: {membership: static}",
		"kafkajs":    "GROUP_AUTHORIZATION_FAILED}]",
	} {
		t.Run(client, func(t *testing.T) {
			needClient(t, client)
			file := scenario(t, "claim: {order: none, forbid: [client-died]}\nduration: 3s\nproducers: {rate: 200}\n"+
				"faults: [{kind: inject-error, request: Heartbeat, at: 500ms, error: "+refusal)
			expect(t, 1, "its library gave up", embedded(t, "run", file, "--client", client)...)
		})
	}
}

func TestAnInjectedErrorIsNamedAsTheCauseOfWhatFollows(t *testing.T) {
	for cause, rest := range map[string]string{
		"told a consumer that its offset was out of range": "Fetch, error: OFFSET_OUT_OF_RANGE}]\n" +
			"consumers: {stored-offsets: true, config: {auto.offset.reset: latest}}",
		"gave the client INVALID_RECORD": "Produce, error: INVALID_RECORD}]",
	} {
		file := scenario(t, "claim: {order: none, forbid: [failed-send]}\nduration: 2s\n"+
			"faults: [{kind: inject-error, at: 500ms, for: 500ms, request: "+rest)
		expect(t, 1, cause, embedded(t, "run", file)...)
	}
}
