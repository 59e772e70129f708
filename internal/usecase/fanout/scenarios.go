package fanout

import (
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/ordeal-harness/ordeal/internal/util/child"
	"github.com/ordeal-harness/ordeal/internal/util/secret"
	"github.com/ordeal-harness/ordeal/scenarios"
)

// Scenarios are those that the user named, in the form in which they go to a worker.
type Scenarios struct {
	// names are the catalogue's, or keys of files.
	names []string
	files map[string][]byte
	env   []string
	// Variables names those in env, for the user to agree to.
	Variables []string
}

// Pack takes the names or paths that scenarios were loaded from. Of this process's environment, only the variables
// that a file names go along.
func Pack(names []string, loaded []*scenarios.Scenario) Scenarios {
	packed := Scenarios{files: map[string][]byte{}}
	variables := map[string]string{}
	for i, name := range names {
		s := loaded[i]
		if s.Section == "" { // a scenario may take its name from its file's
			name = fmt.Sprintf("scenarios/%d/%s", i+1, filepath.Base(name))
			packed.files[name] = s.Source
			addVariables(variables, secret.Text{Value: string(s.Source)}.Parts())
		}
		packed.names = append(packed.names, name)
	}
	for _, s := range loaded {
		maps.Copy(variables, s.Secrets)
	}
	packed.Variables = slices.Sorted(maps.Keys(variables))
	for _, name := range packed.Variables {
		packed.env = append(packed.env, name+"="+variables[name])
	}
	return packed
}

func addVariables(to map[string]string, parts []secret.Part) {
	// The first two describe this machine, and Ordeal gives the third to no program.
	kept := []string{"PATH", "HOME", child.PasswordVariable}
	for _, part := range parts {
		if value, set := os.LookupEnv(part.Name); set && !slices.Contains(kept, part.Name) {
			to[part.Name] = value
		}
		addVariables(to, part.Default)
	}
}

// args returns the names for a worker's command line.
func (s Scenarios) args(root string) (args []string) {
	for _, name := range s.names {
		if _, isFile := s.files[name]; isFile {
			name = path.Join(root, name)
		}
		args = append(args, name)
	}
	return args
}
