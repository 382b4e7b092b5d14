package remote

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
)

// A refusal is a reply with another status than 200.
type refusal struct {
	status  int
	message string
}

func (r *refusal) Error() string {
	text := fmt.Sprintf("answered %d %s", r.status, http.StatusText(r.status))
	if r.message != "" {
		text += fmt.Sprintf(": %.300q", r.message)
	}
	switch {
	case r.status == http.StatusUnauthorized || r.status == http.StatusForbidden:
		text += "; it wants a valid key"
	case r.status == http.StatusInternalServerError && r.Is(ErrTooLong):
		// llama-server refuses a row that is too long with 400, and fails with 500 once all rows together are.
		text += "; its slots share one context, which the rows together have filled: " +
			"start it with -np for a slot a row, and with -c for all of them"
	}
	return text
}

// transient leaves out 500, which both servers give for requests that will always fail.
func (r *refusal) transient() bool {
	switch r.status {
	case http.StatusRequestTimeout, http.StatusTooManyRequests,
		http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout:
		return true
	}
	return false
}

// Is knows each server's words for a full context.
func (r *refusal) Is(target error) bool {
	message := strings.ToLower(r.message)
	return target == ErrTooLong && (strings.Contains(message, "context size") ||
		strings.Contains(message, "context length") || strings.Contains(message, "maximum model length"))
}

// messageOf finds the message in the body of a refusal.
func messageOf(body []byte) string {
	var reply struct {
		Error           struct{ Message string }
		Message, Detail string
	}
	_ = json.Unmarshal(body, &reply) // any other body is its own message
	return cmp.Or(reply.Error.Message, reply.Message, reply.Detail, string(bytes.TrimSpace(body)))
}
