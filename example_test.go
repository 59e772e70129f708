package ordeal_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/ordeal-harness/ordeal"
)

// Without idempotence, a producer that retries a send whose answer was lost writes the record twice.
func ExampleRun() {
	out, err := os.MkdirTemp("", "ordeal-example")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(out)

	options := ordeal.Options{Cluster: "embedded", Seed: 7, Out: out}
	result, err := ordeal.Run(context.Background(), "ordealtest/testdata/retries.yaml", options)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Verdict, result.Violations())
	// Output: violation [duplicate-write redelivery]
}
