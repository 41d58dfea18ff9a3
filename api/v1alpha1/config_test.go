package v1alpha1_test

import (
	"encoding/json"
	"strings"
	"testing"

	"theseus.dev/theseus/api/v1alpha1"
)

func settingOf(t *testing.T, value string) (string, error) {
	t.Helper()
	var config v1alpha1.Config
	if err := json.Unmarshal([]byte(`{"key": `+value+`}`), &config); err != nil {
		t.Fatal(err)
	}
	settings, err := config.Strings("yes", "no")
	return settings["key"], err
}

func TestConfigStrings(t *testing.T) {
	for value, want := range map[string]string{
		`"900 1"`: "900 1", `""`: "", `"true"`: "true", `"a\"b"`: `a"b`,
		`true`: "yes", `false`: "no",
		`0`: "0", `-1`: "-1", `0.5`: "0.5", `10.0`: "10", `1e9`: "1000000000", `1e-7`: "0.0000001",
		`9223372036854775807`: "9223372036854775807",
	} {
		if got, err := settingOf(t, value); err != nil || got != want {
			t.Errorf("%s gave %q, %v; want %q", value, got, err, want)
		}
	}
}

func TestConfigStringsNamesTheBadKey(t *testing.T) {
	for _, value := range []string{`null`, `[1]`, `{"a": 1}`, `1e999`} {
		if _, err := settingOf(t, value); err == nil || !strings.HasPrefix(err.Error(), "spec.config.key: ") {
			t.Errorf("%s gave %v", value, err)
		}
	}
}
