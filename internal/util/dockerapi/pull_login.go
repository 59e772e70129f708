package dockerapi

import (
	"cmp"
	"context"
	"encoding/base64"
	"strings"

	"github.com/docker/cli/cli/config"
	"github.com/docker/docker/api/types/registry"
)

const (
	hubDomain = "docker.io"
	// hubKey is what `docker login` stores Docker Hub's login under. Other registries' are under their domain.
	hubKey = "https://index.docker.io/v1/"
)

// login is what the Docker CLI knows for one registry, which may be nothing.
type login struct {
	registry.AuthConfig
	domain string
}

// findLogin asks the CLI's configuration, or the credential helper that it names. It fails only if ctx ends:
// most images are public, so a helper that does not work must not stop a pull.
func findLogin(ctx context.Context, domain string, note func(string)) (login, error) {
	type answer struct {
		login   login
		problem string
	}
	answered := make(chan answer, 1)
	// The library cannot stop a helper, which may be waiting for a keychain's password.
	go func() {
		found, problem := readLogin(domain)
		answered <- answer{found, problem}
	}()
	select {
	case a := <-answered:
		if a.problem != "" {
			note(a.problem + ", so the pull goes on without its login")
		}
		return a.login, nil
	case <-ctx.Done():
		return login{}, ctx.Err()
	}
}

// readLogin never quotes the library's errors, which hold all that a helper printed.
func readLogin(domain string) (found login, problem string) {
	key := domain
	if domain == hubDomain {
		key = hubKey
	}
	var warnings strings.Builder
	file := config.LoadDefaultConfigFile(&warnings)
	if warnings.Len() > 0 {
		problem = file.Filename + " cannot be read"
	}
	stored, err := file.GetAuthConfig(key)
	if err != nil {
		helper := "docker-credential-" + cmp.Or(file.CredentialHelpers[key], file.CredentialsStore)
		return login{domain: domain}, "the credential helper " + helper + " is missing or failed"
	}
	return login{domain: domain, AuthConfig: registry.AuthConfig{
		Username:      stored.Username,
		Password:      stored.Password,
		ServerAddress: stored.ServerAddress,
		IdentityToken: stored.IdentityToken,
		RegistryToken: stored.RegistryToken,
	}}, problem
}

func (l login) anonymous() bool { return l.Password+l.IdentityToken+l.RegistryToken == "" }

// command is the one that stores a new login.
func (l login) command() string {
	if l.domain == hubDomain {
		return "`docker login`"
	}
	return "`docker login " + l.domain + "`"
}

// mask takes the login's secrets out of a text, in each form in which they are sent.
func (l login) mask(text string) string {
	if l.anonymous() {
		return text
	}
	header, _ := registry.EncodeAuthConfig(l.AuthConfig)
	basic := base64.StdEncoding.EncodeToString([]byte(l.Username + ":" + l.Password))
	for _, secret := range []string{header, basic, l.Password, l.IdentityToken, l.RegistryToken} {
		if secret != "" {
			text = strings.ReplaceAll(text, secret, "***")
		}
	}
	return text
}
