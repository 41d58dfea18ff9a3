package v1alpha1

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
)

// Config holds a server's settings by name.
type Config map[string]apiextensionsv1.JSON

// Strings returns the settings as text, with yes and no standing for the booleans. It refuses lists and maps.
func (c Config) Strings(yes, no string) (map[string]string, error) {
	settings := make(map[string]string, len(c))
	for _, key := range slices.Sorted(maps.Keys(c)) {
		text, err := settingText(bytes.TrimSpace(c[key].Raw), yes, no)
		if err != nil {
			return nil, fmt.Errorf("spec.config.%s: %w", key, err)
		}
		settings[key] = text
	}
	return settings, nil
}

func settingText(raw []byte, yes, no string) (text string, err error) {
	if len(raw) == 0 || raw[0] == 'n' {
		return "", errors.New(`has no value: remove the key, or write "" for an empty string`)
	}
	switch raw[0] {
	case 't':
		return yes, nil
	case 'f':
		return no, nil
	case '"':
		err = json.Unmarshal(raw, &text)
		return text, err
	case '[', '{':
		return "", errors.New("must be a string, a number or a boolean: write it as one quoted string")
	}
	return decimal(raw)
}

// decimal leaves an integer as it is, since a float would round a big one.
func decimal(number []byte) (string, error) {
	if !bytes.ContainsAny(number, ".eE") {
		return string(number), nil
	}
	value, err := strconv.ParseFloat(string(number), 64)
	if err != nil {
		return "", fmt.Errorf("%s is out of range: write it as a quoted string", number)
	}
	return strconv.FormatFloat(value, 'f', -1, 64), nil
}
