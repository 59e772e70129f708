package dockerapi

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	cerrdefs "github.com/containerd/errdefs"
	"github.com/distribution/reference"
	"github.com/docker/docker/api/types/image"
	"github.com/docker/docker/api/types/registry"
)

// Pull fetches an image with the Docker CLI's login for its registry, and notes how far it is.
// It names no platform, so the daemon takes its own, whatever this machine's is.
func (e *Engine) Pull(ctx context.Context, name string, note func(string)) error {
	ref, err := reference.ParseNormalizedNamed(name)
	if err != nil {
		return fmt.Errorf("pull %s: %w", name, err)
	}
	note("pulling " + name)
	user, err := findLogin(ctx, reference.Domain(ref), note)
	if err == nil {
		err = e.pullAs(ctx, user, name, note)
	}
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	}
	// The cause is not wrapped, since its text may quote the login.
	return fmt.Errorf("pull %s: %s", name, explain(err, user))
}

func (e *Engine) pullAs(ctx context.Context, user login, name string, note func(string)) error {
	header, err := registry.EncodeAuthConfig(user.AuthConfig)
	if err != nil {
		return err
	}
	stream, err := e.ImagePull(ctx, name, image.PullOptions{RegistryAuth: header})
	if err != nil {
		return err
	}
	return follow(stream, newPullProgress(name, note).update)
}

// explain names a rate limit or a refused login, with its remedy. A daemon passes both on as the registry's
// text, most often under status 500 or in the middle of the stream.
func explain(err error, user login) string {
	said := user.mask(err.Error())
	says := func(phrases ...string) bool {
		return slices.ContainsFunc(phrases, func(p string) bool { return strings.Contains(strings.ToLower(said), p) })
	}
	limited := cerrdefs.IsResourceExhausted(err) || says("toomanyrequests", "too many requests", "rate limit")
	refused := cerrdefs.IsUnauthorized(err) || says("unauthorized", "authentication required", "access denied",
		"denied: ", "no basic auth credentials", "invalid username/password")
	var cause string
	switch {
	case limited && user.anonymous():
		cause = "the registry's rate limit for anonymous pulls is used up; wait, or run " + user.command()
	case limited:
		cause = "the registry's rate limit for your login is used up; wait, or pull from a mirror"
	case refused && user.anonymous():
		cause = "the registry wants a login, or has no such image; check the name, or run " + user.command()
	case refused:
		cause = "the registry refused your login, or has no such image; check the name, or run " + user.command()
	default:
		return said
	}
	return cause + " (the daemon said: " + said + ")"
}

// streamMessage is one of those with which the daemon reports on a pull or an import.
type streamMessage struct {
	ID, Status     string
	ProgressDetail struct{ Current, Total int64 }
	// The API has deprecated Error in favour of ErrorDetail, so a daemon may set either.
	Error       string
	ErrorDetail struct{ Message string }
}

// Await reads the stream of a pull or an import to its end. The daemon reports a late failure inside the stream.
func Await(stream io.ReadCloser) error { return follow(stream, func(streamMessage) {}) }

func follow(stream io.ReadCloser, each func(streamMessage)) error {
	defer stream.Close()
	messages := json.NewDecoder(stream)
	for {
		var message streamMessage
		err := messages.Decode(&message)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		if failure := cmp.Or(message.ErrorDetail.Message, message.Error); failure != "" {
			return errors.New(failure)
		}
		each(message)
	}
}
