// Package redact takes secrets out of objects and logs. What it finds in one place it also takes
// out of every other, so all documents are parsed before any is written.
package redact

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Mask stands in for a secret.
const Mask = "REDACTED"

const (
	// shortestSecret keeps the "no" of a setting that only sounds secret from being masked everywhere.
	shortestSecret = 4
	// shortestUnnamed does the same for the port or the user that lies beside a password.
	shortestUnnamed = 8
)

var (
	soundsSecret = regexp.MustCompile(`(?i)pass|pwd|secret|token|auth|credential|(api|access|private|license|tls)[-_.]?key`)
	urlPassword  = regexp.MustCompile(`(://[^/\s:@"]*:)[^\s/"]+@`)
)

// Redactor knows the secrets that it has met. The zero value is ready for use.
type Redactor struct {
	known    map[string]bool
	replacer *strings.Replacer
}

// LearnSecret takes in the data of a Kubernetes Secret.
func (r *Redactor) LearnSecret(data map[string][]byte) {
	for key, raw := range data {
		value := strings.TrimSpace(string(raw))
		if key == "host" || !soundsSecret.MatchString(key) && len(value) < shortestUnnamed {
			continue
		}
		r.learn(value)
		r.learn(base64.StdEncoding.EncodeToString(raw))
		// A key or a list of passwords is logged a line at a time.
		for line := range strings.Lines(value) {
			r.learnIfLong(strings.TrimSpace(line))
		}
	}
}

func (r *Redactor) learnIfLong(value string) {
	if len(value) >= shortestSecret && value != "true" && value != "false" {
		r.learn(value)
	}
}

// learn adds the forms in which programs print a value.
func (r *Redactor) learn(value string) {
	if value == "" {
		return
	}
	if r.known == nil {
		r.known = map[string]bool{}
	}
	inJSON, _ := json.Marshal(value) // strings always encode
	unquote := func(quoted string) string { return quoted[1 : len(quoted)-1] }
	for _, form := range []string{
		value, unquote(string(inJSON)), unquote(strconv.Quote(value)),
		url.QueryEscape(value), url.PathEscape(value), base64.StdEncoding.EncodeToString([]byte(value)),
	} {
		r.known[form] = true
	}
	r.replacer = nil
}

// Text masks the known secrets, and the password of any URL.
func (r *Redactor) Text(text string) string {
	if r.replacer == nil {
		var pairs []string
		// The longest first, or a secret that begins with another would keep its end.
		for _, value := range slices.SortedFunc(maps.Keys(r.known), func(a, b string) int { return cmp.Compare(len(b), len(a)) }) {
			pairs = append(pairs, value, Mask)
		}
		r.replacer = strings.NewReplacer(pairs...)
	}
	return urlPassword.ReplaceAllString(r.replacer.Replace(text), "${1}"+Mask+"@")
}
