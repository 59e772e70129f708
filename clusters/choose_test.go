package clusters

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestBadUsageIsTyped(t *testing.T) {
	remote := func() (*Remote, error) { return nil, errors.New("no such file") }
	for want, choice := range map[string]Choice{
		"docker, kubernetes or embedded, or external with": {Cluster: "dokcer"},
		"is not Kafka":              {Cluster: Embedded, Kafka: []string{"4.0"}},
		"unknown Kafka version":     {Cluster: Auto, Kafka: []string{"2.8"}},
		"--image holds one version": {Cluster: Docker, Kafka: []string{"4.0", "4.3"}, Image: "own"},
		"need --cluster external":   {Cluster: Auto, Remote: remote},
		"runs the Kafka that it":    {Cluster: External, Image: "own", Remote: remote},
		"needs --bootstrap":         {Cluster: External},
		"no such file":              {Cluster: External, Remote: remote},
	} {
		_, err := Choose(t.Context(), choice, nil)
		if _, typed := errors.AsType[*UsageError](err); !typed || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestAutoPrefersDockerWithOneHostForEachVersion(t *testing.T) {
	daemon := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	defer daemon.Close()
	t.Setenv("DOCKER_HOST", "tcp://"+daemon.Listener.Addr().String())
	hosts, err := Choose(t.Context(), Choice{Cluster: "AUTO", Kafka: []string{"4.0", "4.0.1", "3.9"}}, nil)
	if want := []Host{{Kind: Docker, Kafka: "4.0.1"}, {Kind: Docker, Kafka: "3.9.1"}}; !slices.Equal(hosts, want) {
		t.Errorf("%v, %v", hosts, err)
	}
}

func TestAutoFallsBackOnlyIfAnyKafkaWillDo(t *testing.T) {
	t.Setenv("DOCKER_HOST", "unix://"+filepath.Join(t.TempDir(), "none"))
	var noted string
	hosts, err := Choose(t.Context(), Choice{Cluster: Auto}, func(text string) { noted = text })
	const want = "no Docker daemon answers, so this runs on the embedded cluster, which tests clients and not brokers"
	if !slices.Equal(hosts, []Host{{Kind: Embedded}}) || noted != want {
		t.Errorf("%v, %v, after %q", hosts, err, noted)
	}
	for _, choice := range []Choice{{Cluster: Docker}, {Cluster: Auto, Image: "own"}} {
		_, err := Choose(t.Context(), choice, nil)
		if _, typed := errors.AsType[*UsageError](err); err == nil || typed {
			t.Errorf("%+v: %v", choice, err)
		}
	}
}
