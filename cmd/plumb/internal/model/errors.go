package model

import (
	"errors"
	"strings"
	"unicode"

	"github.com/plumb/plumb"
	"github.com/plumb/plumb/cmd/plumb/internal/cli"
)

// An optionsError is an error of the library's that can name its options as its caller does.
type optionsError interface {
	error
	Message(name func(option string) string) string
}

// InFlags has the library's error speak of flags, and makes a bad option a fault of usage.
func InFlags(err error) error {
	cause, ok := errors.AsType[optionsError](err)
	if !ok {
		return err
	}
	named := errors.New(cause.Message(flagOf))
	if errors.Is(err, plumb.ErrOption) {
		return cli.Usage(named)
	}
	return named
}

// irregularFlags are the flags that are not spelled as their options are.
var irregularFlags = map[string]string{
	"AutoDelta":       "-delta auto",
	"Banned":          "-ban",
	"ForceEOS":        "-force-end",
	"GNMTPenalty":     "-gnmt-penalty",
	"Int8":            "-precision int8",
	"MinRisk":         "-mbr",
	"Regexp":          "-regex",
	"Required":        "-require",
	"RequiredAny":     "-require",
	"Sampling":        "-sample",
	"StopCTranslate2": "-stop ctranslate2",
	"StopEarly":       "-stop early",
}

// flagOf returns the flag for an option of package plumb or beam: -min-len for MinLen.
func flagOf(option string) string {
	if flag, ok := irregularFlags[option]; ok {
		return flag
	}
	if !unicode.IsUpper(rune(option[0])) {
		return option
	}
	var flag strings.Builder
	for _, r := range strings.TrimPrefix(option, "Sampling.") {
		if unicode.IsUpper(r) {
			flag.WriteByte('-')
		}
		flag.WriteRune(unicode.ToLower(r))
	}
	return flag.String()
}
