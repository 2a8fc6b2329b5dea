package workbook

import "testing"

func TestFormats(t *testing.T) {
	for code, want := range map[string]string{
		`[$-409]d\-mmm\-yy;@`: dateFormat, `yyyy"年"m"月"`: dateFormat, "DD/MM/YYYY HH:MM": timeFormat, "yyyy-mm-dd hh:mm:ss.000": timeFormat,
		"000;@": `"` + paddedMark + `"000.000000`, "0": "", "General": "", `0.0 "days"`: "", `#,##0_);[Red](#,##0)`: "", "mm:ss": "", "0.00 USD": "",
	} {
		if got := replacement(code); got != want {
			t.Errorf("%s: got %q", code, got)
		}
	}
}
