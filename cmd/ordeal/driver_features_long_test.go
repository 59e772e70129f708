//go:build long

package main

import (
	"testing"

	"github.com/ordeal-harness/ordeal/drivers"
)

func TestTheCatalogueRunsOnEachFeatureOfADriver(t *testing.T) {
	scenarios := map[drivers.Feature][]string{
		drivers.Output:              {"copy-without-transactions"},
		drivers.TransactionalCommit: {"transactions", "read-uncommitted"},
		drivers.Seek:                {"broadcast"},
	}
	for _, name := range drivers.Names() {
		manifest := drivers.Client(name).Manifest()
		for _, feature := range manifest.Consumer.Supports {
			t.Run(name+"/"+string(feature), func(t *testing.T) {
				needClient(t, name)
				args := append([]string{"verify", "--client", name + "@" + manifest.Version}, scenarios[feature]...)
				expect(t, 0, "as expected", embedded(t, args...)...)
			})
		}
	}
}

func TestTheOldestVersionOfEachLibraryRuns(t *testing.T) {
	file := scenario(t, "claim: {order: key}\nduration: 1s\nproducers: {client: built-in, rate: 100}")
	for _, name := range drivers.Names() {
		if name == drivers.BuiltIn {
			continue
		}
		t.Run(name, func(t *testing.T) {
			needClient(t, name)
			client := name + "@" + drivers.Client(name).Manifest().Oldest
			if name == "librdkafka" {
				client = name + "@2.0.2" // the first with a wheel for Python 3.11
			}
			expect(t, 0, "PASS", embedded(t, "run", file, "--client", client)...)
		})
	}
}

func TestAFailedSendInATransactionGivesAVerdict(t *testing.T) {
	needClient(t, "java")
	file := scenario(t, `
claim: {order: key}
duration: 3s
producers: {transactions: {}, config: {retries: 1, retry.backoff.ms: 10}}
consumers: {client: built-in}
faults: [{kind: inject-error, at: 1s, for: 1s}]`)
	expect(t, 0, "PASS", embedded(t, "run", file, "--client", "java")...)
}

// franz-go gives a request up after 20 retries, which take one second with Ordeal's retry.backoff.ms.
func TestAShortBackOffDoesNotMakeATransactionGiveUpSooner(t *testing.T) {
	file := scenario(t, `
claim: {delivery: exactly-once, order: key, forbid: [client-died]}
duration: 4s
producers: {client: built-in, rate: 100}
consumers: {count: 1, commit: transactional, output: copies}
faults: [{kind: drop-ack, request: TxnOffsetCommit, at: 500ms, count: 30}]`)
	for _, client := range []string{drivers.BuiltIn, "franz-go@" + drivers.Client("franz-go@v1").Manifest().Version} {
		t.Run(client, func(t *testing.T) {
			expect(t, 0, "PASS", embedded(t, "run", file, "--client", client)...)
		})
	}
}

func TestAMemberWhoseDriverIsSlowToStartStillCountsAsJoined(t *testing.T) {
	// Only the member that the fault adds takes 25 s to subscribe.
	driver := newOwnDriver(t, `while read -r line; do
  case $line in
    "set client.id "*group1-consumer-2) sleep 25 ;;
  esac
  echo "$line"
done | %s`)
	file := scenario(t, `
claim: {order: key}
duration: 2s
producers: {client: built-in, rate: 50}
consumers: {count: 1}
faults: [{kind: scale-consumers, at: 500ms}]`)
	expect(t, 0, "PASS", embedded(t, "run", file, "--client", driver.client)...)
}
