package beam

import (
	"errors"
	"fmt"
	"strings"
)

// An OptionError reports an option that is out of range, contradicts another, or
// holds a token that the model does not have.
type OptionError struct {
	Option string // the field at fault, such as "Width" or "Sampling.TopP"
	text   string // the message, with braces around each name
}

// Error returns the message in the names of this package.
func (e *OptionError) Error() string {
	return e.Message(func(option string) string { return option })
}

// Message returns the message in the caller's terms, such as a command's flags.
// Name is given each field and each [StopRule] that it mentions: "MaxLen",
// "Sampling.TopP", "StopEarly".
func (e *OptionError) Message(name func(option string) string) string {
	var message strings.Builder
	for rest := e.text; rest != ""; {
		var plain, option string
		plain, rest, _ = strings.Cut(rest, "{")
		option, rest, _ = strings.Cut(rest, "}")
		message.WriteString(plain)
		if option != "" {
			message.WriteString(name(option))
		}
	}
	return message.String()
}

// fault formats an error. If it names options, in braces, it is an OptionError for the first.
func fault(format string, args ...any) error {
	text := fmt.Sprintf(format, args...)
	_, rest, found := strings.Cut(text, "{")
	if !found {
		return errors.New(text)
	}
	option, _, _ := strings.Cut(rest, "}")
	return &OptionError{option, text}
}
