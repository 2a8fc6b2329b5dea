package audit

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"seglift/analysis"
	"seglift/base/human"
	"seglift/randomize"
)

// shown is how many differences a message spells out.
const shown = 5

func firstFew(findings []string, total int) string {
	text := strings.Join(findings[:min(len(findings), shown)], "; ")
	if total > shown {
		text += "; and " + human.Count(total-shown) + " more"
	}
	return text
}

// compareAssignments returns "" if the recorded assignments are the recomputed ones.
func (v *verifier) compareAssignments(again *randomize.Assignments) string {
	recorded := v.assignments
	if len(recorded.Households) != len(again.Households) {
		return fmt.Sprintf("only one of %s and %s has households", segmentsFile, assignmentsFile)
	}
	var findings []string
	total := 0
	for row, placement := range recorded.Placements {
		sameLead := again.Households == nil || again.Households[row] == recorded.Households[row]
		if placement == again.Placements[row] && sameLead {
			continue
		}
		if total++; total > shown {
			continue
		}
		finding := fmt.Sprintf("is %s, where the seed gives %s", v.describe(placement), v.describe(again.Placements[row]))
		if !sameLead {
			finding = "is in another household than " + segmentsFile + " has"
		}
		findings = append(findings, fmt.Sprintf("customer %q (row %d) %s", v.customers.IDs.At(row), row+1, finding))
	}
	if total > len(recorded.Placements)/4 && total > shown {
		return fmt.Sprintf("%s differ, so the seed or the plan's shares were probably changed: %s",
			human.Quantity(total, "assignment"), findings[0])
	}
	if total > 0 {
		return firstFew(findings, total)
	}
	for i, tally := range again.Segments {
		if registered := v.plan.Segments[i].Size; tally.Eligible != registered {
			return fmt.Sprintf("segment %q has %s, but was registered with %s, so the exclusions were changed",
				tally.Name, human.Quantity(tally.Eligible, "eligible customer"), human.Count(registered))
		}
	}
	return ""
}

func (v *verifier) describe(placement randomize.Placement) string {
	switch {
	case !placement.Enrolled():
		return string(placement.Reason())
	case v.plan.Waves.Count > 1:
		return fmt.Sprintf("%s in wave %d", v.plan.Protocol().Action(placement.Arm()), placement.Wave()+1)
	default:
		return v.plan.Protocol().Action(placement.Arm()).String()
	}
}

// compareReadouts lists the places, as in readout.json, where the stored readout is not the recomputed one.
func compareReadouts(stored json.RawMessage, again *analysis.Readout) ([]string, error) {
	text, err := json.Marshal(again)
	if err != nil {
		return nil, err
	}
	var trees [2]any
	if err := errors.Join(json.Unmarshal(stored, &trees[0]), json.Unmarshal(text, &trees[1])); err != nil {
		return nil, err
	}
	return differences("", trees[0], trees[1]), nil
}

// disclosures lists the keys whose absence would mislead. Any other key that only
// the recomputed readout has is taken to be newer than the bundle.
var disclosures = []string{"retrospective", "amendments"}

// wording lists the keys that explain a result, which another version of seglift may do differently. Checksums cover them.
var wording = []string{"message", "reason", "reasons", "warnings", "notes"}

// bothSay reports whether both readouts give a reason for being retrospective. The label must be there, in whatever words.
func bothSay(key string, stored, again map[string]any) bool {
	before, _ := stored[key].(string)
	now, _ := again[key].(string)
	return key == "retrospective" && before != "" && now != ""
}

// differences walks two decoded JSON values.
func differences(path string, stored, again any) (found []string) {
	switch stored := stored.(type) {
	case map[string]any:
		if again, ok := again.(map[string]any); ok {
			keys := slices.AppendSeq(slices.Clone(disclosures), maps.Keys(stored))
			slices.Sort(keys)
			for _, key := range slices.Compact(keys) {
				if !slices.Contains(wording, key) && !bothSay(key, stored, again) {
					found = append(found, differences(path+"."+key, stored[key], again[key])...)
				}
			}
			return found
		}
	case []any:
		if again, ok := again.([]any); ok && len(again) == len(stored) {
			for i := range stored {
				found = append(found, differences(fmt.Sprintf("%s[%d]", path, i), stored[i], again[i])...)
			}
			return found
		}
	case float64:
		// Processors round differently in the last digits.
		if again, ok := again.(float64); ok && math.Abs(stored-again) <= 1e-12+1e-9*math.Abs(again) {
			return nil
		}
	default:
		if stored == again {
			return nil
		}
	}
	return []string{fmt.Sprintf("%s is %s, not %s", strings.TrimPrefix(path, "."), brief(stored), brief(again))}
}

func brief(value any) string {
	switch value := value.(type) {
	case nil:
		return "absent"
	case map[string]any:
		return "present"
	case []any:
		return "a list of " + human.Count(len(value))
	case float64:
		return fmt.Sprintf("%.10g", value)
	default:
		return fmt.Sprintf("%.80q", fmt.Sprint(value))
	}
}
