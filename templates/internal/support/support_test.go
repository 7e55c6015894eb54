package support

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

type section struct {
	Properties  map[string]struct{ Enum []any }
	Definitions map[string]section
}

// The JSON Schema stands for the manifest: a test of package manifest holds the two equal.
func TestEverySettingIsSupportedOrRefused(t *testing.T) {
	data, err := os.ReadFile("../../../tidemark.schema.json")
	var top section
	if err == nil {
		err = json.Unmarshal(data, &top)
	}
	if err != nil {
		t.Fatal(err)
	}
	var listed, wanted []string
	for _, row := range table {
		listed = append(listed, row.settings...)
		for _, target := range everyTarget {
			if slices.Contains(row.supported, target) == (row.refused[target] != "") {
				t.Errorf("%s must either support or refuse %q", target, row.settings)
			}
		}
		if len(row.refused) > 0 && (row.used == nil || len(row.settings) != 1) {
			t.Errorf("the refusal of %q needs a row of its own, with used", row.settings)
		}
	}
	top.Definitions["top"] = top
	for name, section := range top.Definitions {
		for setting, property := range section.Properties {
			if name != "top" && name != "source" {
				setting = name + "." + setting
			}
			if !slices.ContainsFunc(listed, func(s string) bool { return strings.HasPrefix(s, setting+": ") }) {
				wanted = append(wanted, setting)
				continue
			}
			for _, value := range property.Enum {
				if value != nil {
					wanted = append(wanted, fmt.Sprint(setting, ": ", value))
				}
			}
		}
	}
	slices.Sort(listed)
	slices.Sort(wanted)
	if diff := cmp.Diff(wanted, listed); diff != "" {
		t.Errorf("settings (-manifest +table):\n%s", diff)
	}
}
