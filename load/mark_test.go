package load

import (
	"encoding/json"
	"testing"
)

func TestMarkSurvivesJSON(t *testing.T) {
	for _, text := range []string{`null`, `-9223372036854775808`, `"2026-07-01"`, `"2026-07-01T10:00:00.25Z"`} {
		var mark Mark
		if err := json.Unmarshal([]byte(text), &mark); err != nil {
			t.Fatal(err)
		}
		if got, _ := json.Marshal(mark); string(got) != text {
			t.Errorf("got %s, want %s", got, text)
		}
	}
}
