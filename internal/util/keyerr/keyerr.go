package keyerr

import "fmt"

// Error is a mistake in the value of one key.
type Error struct {
	Key string
	// Err says what is wrong and what to do. It does not repeat the key.
	Err error
}

func (e *Error) Error() string { return e.Key + ": " + e.Err.Error() }

func (e *Error) Unwrap() error { return e.Err }

// Errorf returns an error about key. The format is that of fmt.Errorf.
func Errorf(key, format string, args ...any) error {
	return &Error{Key: key, Err: fmt.Errorf(format, args...)}
}

// Under places err below section: it prefixes the error's key, or makes section the key of an error that
// has none. It returns err itself if that is nil or section is empty.
func Under(section string, err error) error {
	if err == nil || section == "" {
		return err
	}
	key, cause := Split(err)
	if key != "" {
		section += "." + key
	}
	return &Error{Key: section, Err: cause}
}

// Split returns the key of err, or "" if it has none, and the error without its key.
func Split(err error) (key string, cause error) {
	if e, ok := err.(*Error); ok { //nolint:errorlint // unwrapping would drop the wrapper's text
		return e.Key, e.Err
	}
	return "", err
}
