package jolokia

import (
	"strings"
	"testing"
)

func TestDecode(t *testing.T) {
	for body, want := range map[string]string{
		`[{"status": 200, "value": 7}, {"status": 404, "error": "absent"}]`: "",
		`[{"status": 500, "error": "no"}, {"status": 200, "value": 7}]`:     "count: no",
		`[{"status": 200, "value": "7"}, {"status": 200, "value": 7}]`:      "count: json",
		`[{"status": 200}, {"status": 200, "value": 7}]`:                    "count: unexpected end",
		`[{"status": 200, "value": 7}]`:                                     "the JMX bridge answered",
		`{"status": 403}`:                                                   "the JMX bridge answered",
	} {
		var needed, optional int
		err := decode([]byte(body), []Request{Call(&needed, "m", "count(int)", 1), Read(&optional, "m", "Size").Optional()})
		if want == "" && (err != nil || needed != 7) || want != "" && (err == nil || !strings.HasPrefix(err.Error(), want)) {
			t.Errorf("%s gives %d and %v", body, needed, err)
		}
	}
}
