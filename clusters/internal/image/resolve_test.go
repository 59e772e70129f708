package image

import (
	"cmp"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/ordeal-harness/ordeal/internal/util/dockerapi"
)

// A mock of the daemon stands in for a registry, so this shows the order of the attempts and no more.
func TestTheOrderInWhichAnImageIsFound(t *testing.T) {
	for _, test := range []struct {
		name, pullError, want string
		architecture          string
		present               []string
		pulls                 int
	}{
		{present: []string{"ordeal/kafka:4.3.1", "apache/kafka:4.3.1"}, want: "apache/kafka:4.3.1"},
		{present: []string{"ordeal/kafka:4.3.1"}, want: "ordeal/kafka:4.3.1"},
		{want: "apache/kafka:4.3.1", pulls: 1},
		{name: "own/kafka:1", present: []string{"apache/kafka:4.3.1"}, want: "own/kafka:1", pulls: 1},
		{name: "own/kafka:1", pullError: "denied", want: "pull own/kafka:1: denied", pulls: 1},
		{present: []string{"apache/kafka:4.3.1"}, architecture: "amd64", want: "is for amd64 and the daemon for arm64"},
		{pullError: "offline", want: "offline\nbuild ordeal/kafka:4.3.1", pulls: 1},
	} {
		pulls := 0
		daemon := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			_, name, _ := strings.Cut(strings.TrimSuffix(r.URL.Path, "/json"), "/images/")
			switch {
			case name == "create":
				pulls++
				if test.pullError == "" {
					_, repository, _ := strings.Cut(r.FormValue("fromImage"), "/")
					test.present = append(test.present, repository+":"+r.FormValue("tag"))
				}
				_, _ = fmt.Fprintf(w, `{"status":"pulling"}{"error":%q}`, test.pullError)
			case name == "" || slices.Contains(test.present, name):
				_, _ = fmt.Fprintf(w, `{"Id":"sha256:1","Arch":"arm64","Architecture":%q}`,
					cmp.Or(test.architecture, "arm64"))
			default:
				http.NotFound(w, r)
			}
		}))
		t.Setenv("DOCKER_HOST", "tcp://"+daemon.Listener.Addr().String())
		t.Setenv("PATH", "") // so that a build stops at its first step
		e, err := dockerapi.Connect(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		warning := ""
		found, err := Resolve(t.Context(), e, test.name, "4.3.1", func(note string) {
			if strings.Contains(note, "slowly") {
				warning = note
			}
		})
		got := fmt.Sprint(found.Name, err, warning)
		if !strings.Contains(got, test.want) || pulls != test.pulls || (warning == "") != (test.architecture == "") {
			t.Errorf("%+v: %s after %d pulls", test, got, pulls)
		}
		daemon.Close()
	}
}
