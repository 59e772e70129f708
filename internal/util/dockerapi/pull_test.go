package dockerapi

import (
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/docker/cli/cli/config"
	"github.com/docker/docker/api/types/registry"
	"github.com/docker/docker/client"
)

const registryPassword = "correct-horse"

// credentialHelpers has one that knows Docker Hub and registry.test, and one that fails and prints a secret.
var credentialHelpers = map[string]string{
	"mock": `read -r server
case $server in
https://index.docker.io/v1/) echo '{"Username":"hub-user","Secret":"correct-horse"}' ;;
registry.test:5000) echo '{"Username":"<token>","Secret":"correct-horse"}' ;;
*) echo 'credentials not found in native keychain'; exit 1 ;;
esac`,
	"broken": "echo correct-horse; exit 1",
}

// pullFromMock pulls from a daemon that answers with daemon, and returns the notes, with the error on the last line.
func pullFromMock(t *testing.T, cliConfig, name string, daemon http.HandlerFunc) string {
	dir := t.TempDir()
	err := os.WriteFile(filepath.Join(dir, "config.json"), []byte(cliConfig), 0o600)
	for helper, script := range credentialHelpers {
		file := filepath.Join(dir, "docker-credential-"+helper)
		err = errors.Join(err, os.WriteFile(file, []byte("#!/bin/sh\n"+script), 0o700))
	}
	server := httptest.NewServer(daemon)
	defer server.Close()
	api, clientErr := client.NewClientWithOpts(client.WithHost("tcp://" + server.Listener.Addr().String()))
	if err := errors.Join(err, clientErr); err != nil {
		t.Fatal(err)
	}
	defer config.SetDir(config.Dir())
	config.SetDir(dir)
	t.Setenv("PATH", dir)
	t.Setenv("DOCKER_AUTH_CONFIG", "")
	var shown strings.Builder
	err = (&Engine{Client: api}).Pull(t.Context(), name, func(note string) { fmt.Fprintln(&shown, note) })
	fmt.Fprint(&shown, err)
	if strings.Contains(shown.String(), registryPassword) {
		t.Errorf("the password is in: %s", &shown)
	}
	return shown.String()
}

func TestAPullUsesTheCLIsLogin(t *testing.T) {
	basic := base64.StdEncoding.EncodeToString([]byte("file-user:" + registryPassword))
	const private = "registry.test:5000/kafka:1"
	for _, test := range []struct{ config, image, user, password, token, note string }{
		{config: `{}`, image: "apache/kafka:4.3.1"},
		{config: `{"credsStore":"mock"}`, image: "apache/kafka:4.3.1", user: "hub-user", password: registryPassword},
		{config: `{"credsStore":"mock"}`, image: "other.test/kafka:1"},
		{
			config: `{"credsStore":"broken","credHelpers":{"registry.test:5000":"mock"}}`,
			image:  private, token: registryPassword,
		},
		{
			config: `{"auths":{"registry.test:5000":{"auth":"` + basic + `"}}}`,
			image:  private, user: "file-user", password: registryPassword,
		},
		{config: `{"auths":{"registry.test:5000":{"auth":"` + basic + `"}}}`, image: "apache/kafka:4.3.1"},
		{config: `{"credsStore":"broken"}`, image: private, note: "docker-credential-broken is missing or failed"},
		{config: `{"credsStore":"desktop"}`, image: private, note: "docker-credential-desktop is missing or failed"},
		{config: `{"auths":`, image: private, note: "config.json cannot be read"},
	} {
		shown := pullFromMock(t, test.config, test.image, func(_ http.ResponseWriter, r *http.Request) {
			sent, err := registry.DecodeAuthConfig(r.Header.Get(registry.AuthHeader))
			if err != nil || sent.Username != test.user || sent.Password != test.password ||
				sent.IdentityToken != test.token {
				t.Errorf("%+v: sent %+v, %v", test, sent, err)
			}
		})
		if !strings.Contains(shown, test.note) || !strings.HasSuffix(shown, "<nil>") {
			t.Errorf("%+v: %s", test, shown)
		}
	}
}

func TestAFailedPullNamesItsCause(t *testing.T) {
	const anonymous, loggedIn = `{}`, `{"credsStore":"mock"}`
	basic := base64.StdEncoding.EncodeToString([]byte("hub-user:" + registryPassword))
	for _, test := range []struct {
		config     string
		status     int
		said, want string
	}{
		{anonymous, 500, "toomanyrequests: You have reached your pull rate limit.", "rate limit for anonymous pulls"},
		{anonymous, 200, "toomanyrequests: slow down", "is used up; wait, or run `docker login`"},
		{loggedIn, 429, "later", "rate limit for your login"},
		{anonymous, 404, "pull access denied for apache/kafka", "wants a login, or has no such image"},
		{loggedIn, 500, "unauthorized: incorrect username or password", "refused your login"},
		{loggedIn, 401, "bad " + registryPassword + " in " + basic, "(the daemon said: Error response from daemon: " +
			"bad *** in ***)"},
		{loggedIn, 200, "no space left on device", "pull apache/kafka:4.3.1: no space left on device"},
	} {
		shown := pullFromMock(t, test.config, "apache/kafka:4.3.1", func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "application/json")
			w.WriteHeader(test.status)
			if test.status == http.StatusOK {
				_, _ = fmt.Fprintf(w, `{"status":"Pulling from apache/kafka"}{"errorDetail":{"message":%q}}`, test.said)
			} else {
				_, _ = fmt.Fprintf(w, `{"message":%q}`, test.said)
			}
		})
		if !strings.Contains(shown, test.want) {
			t.Errorf("%+v: %s", test, shown)
		}
	}
}

func TestAPullShowsItsProgressAndLeavesThePlatformToTheDaemon(t *testing.T) {
	t.Setenv("DOCKER_DEFAULT_PLATFORM", "linux/s390x")
	shown := pullFromMock(t, `{}`, "apache/kafka:4.3.1", func(w http.ResponseWriter, r *http.Request) {
		if platform := r.FormValue("platform"); platform != "" {
			t.Error("asked for ", platform)
		}
		_, _ = fmt.Fprint(w, `{"status":"Pulling from apache/kafka","id":"4.3.1"}
			{"status":"Already exists","id":"a"} {"status":"Pulling fs layer","id":"b"}
			{"status":"Pulling fs layer","id":"c"}
			{"status":"Downloading","id":"b","progressDetail":{"current":12000000,"total":50000000}}
			{"status":"Extracting","id":"b","progressDetail":{"hidecounts":true,"current":1,"units":"s"}}`)
	})
	if !strings.Contains(shown, "12 MB downloaded, 1 of 3 layers complete") || !strings.HasSuffix(shown, "<nil>") {
		t.Error(shown)
	}
}
