package wording_test

import (
	"encoding/json"
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"seglift/analysis"
	"seglift/analysis/reason"
	"seglift/design"
	"seglift/internal/report/wording"
)

// declaredCodes reads the constants of package reason from its source, so that a new one cannot be forgotten.
func declaredCodes(t *testing.T) (codes []string) {
	paths, _ := filepath.Glob("../../../analysis/reason/*.go")
	for _, path := range paths {
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, 0)
		if err != nil {
			t.Fatal(err)
		}
		for node := range ast.Preorder(file) {
			if spec, ok := node.(*ast.ValueSpec); ok {
				code, _ := strconv.Unquote(spec.Values[0].(*ast.BasicLit).Value)
				codes = append(codes, code)
			}
		}
	}
	if len(codes) == 0 {
		t.Fatal("no codes were found")
	}
	return codes
}

func TestEveryReasonHasItsSentence(t *testing.T) {
	at := time.Date(2026, 3, 2, 9, 0, 0, 0, time.UTC)
	figures := reason.Figures{
		Segments: []string{"loyal"}, Names: []string{"unsubscribe"}, Count: 2, Of: 3, Value: 0.5, From: &at, To: &at,
		Arms: []reason.ArmFigure{{Arm: design.Tailored, Found: 0.2}, {Arm: design.Generic, Found: 0.1}},
	}
	for _, code := range declaredCodes(t) {
		readout := wording.Word(&analysis.Readout{Plan: new(design.Defaults()), Warnings: []reason.Reason{reason.With(code, figures)}})
		sentence := readout.Warnings[0].Message
		if !strings.HasSuffix(sentence, ".") || strings.Contains(sentence, "newer seglift") || strings.Contains(sentence, "%!") {
			t.Errorf("%s reads %q", code, sentence)
		}
	}
}

func TestSentencesThatWereStoredAreKept(t *testing.T) {
	const stored = `{"checks": [{"name": "balance", "message": "Old check."}],
		"pooled": {"reason": "Old reason.", "notes": [{"code": "stopped_early", "message": "Old note."}]}}`
	var readout analysis.Readout
	if err := json.Unmarshal([]byte(stored), &readout); err != nil {
		t.Fatal(err)
	}
	wording.Word(&readout)
	got := readout.Checks[0].Message + readout.Pooled.Reason + readout.Pooled.Notes[0].Message
	if got != "Old check.Old reason.Old note." {
		t.Error(got)
	}
}
