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

// shortestSecret keeps the "no" of a setting that only sounds secret from being masked everywhere.
const shortestSecret = 4

// besidePasswords are the keys of a Secret that say where and as whom to log in.
var besidePasswords = []string{"host", "port", "user", "username", "fdb.cluster"}

var (
	soundsSecret = regexp.MustCompile(`(?i)pass|pwd|secret|token|auth|credential|(api|access|private|license|tls)[-_.]?key`)
	longToken    = regexp.MustCompile(`[\w+/=-]{32,}`)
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
		if slices.Contains(besidePasswords, strings.ToLower(key)) {
			continue
		}
		if soundsSecret.MatchString(key) {
			r.learn(value)
		}
		r.learnIfLong(string(raw))
		// A key, or a file with several passwords, is logged in pieces.
		lines := strings.ReplaceAll(value, `\n`, "\n")
		for _, piece := range slices.Concat([]string{value}, strings.Split(lines, "\n"), longToken.FindAllString(lines, -1)) {
			r.learnIfLong(strings.TrimSpace(piece))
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
