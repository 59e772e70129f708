package ordeal_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kfake"

	"github.com/ordeal-harness/ordeal"
)

func TestAViolationComesWithItsCauseAndItsReport(t *testing.T) {
	options := ordeal.Options{Cluster: "embedded", Out: t.TempDir()}
	result, err := ordeal.Run(t.Context(), "ordealtest/testdata/retries.yaml", options)
	if err != nil {
		t.Fatal(err)
	}
	diagnosis := result.Diagnosis()
	if result.Passed() || diagnosis.Anomaly != "duplicate-write" || !diagnosis.Proven {
		t.Errorf("%+v\n%v", diagnosis, result)
	}
	if _, err := os.Stat(result.Report); err != nil {
		t.Error(err)
	}
}

func TestBadInputIsAnErrorAndMakesNoFolder(t *testing.T) {
	t.Chdir(t.TempDir())
	for want, options := range map[string]ordeal.Options{
		"is not known":         {Cluster: "k8s"},
		"not a client library": {Cluster: "embedded", Client: "sarma"},
		"must not be negative": {Cluster: "embedded", Duration: -1},
		"has no fix":           {Cluster: "embedded", Fixed: true},
	} {
		result, err := ordeal.Run(t.Context(), "keyed", options)
		if result != nil || err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v gave %v, want an error with %q", options, err, want)
		}
	}
	if made, _ := os.ReadDir("."); len(made) > 0 {
		t.Errorf("%v was made", made)
	}
}

func TestAnExternalClusterNeedsConsent(t *testing.T) {
	fake, err := kfake.NewCluster()
	if err != nil {
		t.Fatal(err)
	}
	defer fake.Close()
	out := filepath.Join(t.TempDir(), "run")
	options := ordeal.Options{Cluster: "external", Out: out}
	options.External.Bootstrap = fake.ListenAddrs()[0]
	if _, err := ordeal.Run(t.Context(), "keyed", options); err == nil || !strings.Contains(err.Error(), "Confirm") {
		t.Errorf("without Confirm, the error is %v", err)
	}
	refused := errors.New("not today")
	options.Confirm = func(string) error { return refused }
	if _, err := ordeal.Run(t.Context(), "keyed", options); !errors.Is(err, refused) {
		t.Errorf("after a refusal, the error is %v", err)
	}
	if _, err := os.Stat(out); err == nil {
		t.Error("a run began")
	}
}
