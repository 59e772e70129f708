package main

import (
	"fmt"
	"strings"

	"github.com/spf13/pflag"
)

// pathList is a flag that takes one path each time. It is never split, since a path may have spaces and commas.
type pathList []string

func (l *pathList) Set(path string) error {
	*l = append(*l, path)
	return nil
}

func (l *pathList) String() string { return strings.Join(*l, " ") }

func (*pathList) Type() string { return "string" }

// checkRepeatedFlags makes sure that no part of args is dropped in silence, once flags has parsed them.
// It refuses a second value for a flag that takes one, and splits a list that has spaces between its items.
func checkRepeatedFlags(flags *pflag.FlagSet, args []string) (err error) {
	parser := pflag.NewFlagSet("", pflag.ContinueOnError)
	parser.AddFlagSet(flags)
	seen := map[string]string{}
	// ParseAll sets no flag, and the arguments are known to parse.
	_ = parser.ParseAll(args, func(flag *pflag.Flag, value string) error {
		earlier, repeated := seen[flag.Name]
		seen[flag.Name] = value
		if _, isPaths := flag.Value.(*pathList); isPaths {
			return nil
		}
		if list, isList := flag.Value.(pflag.SliceValue); isList {
			return list.Replace(strings.Fields(strings.Join(list.GetSlice(), " ")))
		}
		if repeated && (flag.NoOptDefVal == "" || value != earlier) {
			err = fmt.Errorf("--%s is given twice, and takes one value; give it once", flag.Name)
		}
		return err
	})
	return err
}
