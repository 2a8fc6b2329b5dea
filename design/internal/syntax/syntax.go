// Package syntax turns the text of a plan into a tree, and knows nothing of its fields.
package syntax

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"seglift/base/problem"
)

// Limits bound a plan's text.
type Limits struct {
	Bytes int
	// Marks is the most colons, the most commas and the most dashes.
	Marks int
}

// Parse parses the one YAML document in data. JSON is YAML too.
func Parse(data []byte, limits Limits) (ast.Node, error) {
	if len(data) > limits.Bytes {
		return nil, problem.TooLarge.Errorf("a plan may be at most %d KB; check that this is the plan and not a data file",
			limits.Bytes>>10)
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(encoding.Nop.NewDecoder()), data)
	if err != nil || !utf8.Valid(text) {
		return nil, problem.Invalid.Errorf("the plan is not UTF-8 text; save it as YAML or JSON in UTF-8")
	}
	tokens := lexer.Tokenize(withPlainSpaces(string(text)))
	if err := checkTokens(tokens, limits.Marks); err != nil {
		return nil, err
	}
	file, err := parser.Parse(tokens, 0)
	if fault, ok := errors.AsType[yaml.Error](err); ok && fault.GetToken() != nil {
		return nil, lineError(fault.GetToken(), "not valid YAML or JSON: %.200s; indent with spaces, close every bracket, "+
			"give each field once, and quote text that has a colon in it", fault.GetMessage())
	} else if err != nil {
		return nil, problem.Invalid.Errorf("not valid YAML or JSON: %.200v", err)
	}
	documents := slices.DeleteFunc(file.Docs, func(doc *ast.DocumentNode) bool {
		return doc.Body == nil || doc.Body.Type() == ast.DirectiveType
	})
	if len(documents) > 1 {
		return nil, lineError(documents[1].Body.GetToken(), "a second document begins here; keep one plan to a file")
	}
	if len(documents) == 0 || documents[0].Body.Type() != ast.MappingType {
		return nil, problem.Invalid.Errorf("found no plan; write one in YAML or JSON with " +
			"name, send_at, window, margin, extra_cost and segments")
	}
	return documents[0].Body, nil
}

// Plans nest five deep, and the largest has some thousands of entries with short names. The
// parser's time and memory grow with the products of these, so far more is refused before it runs.
const (
	maxBrackets = 8
	maxColumn   = 100 // of a list item or a field's colon, outside brackets
	maxKeyBytes = 100
)

func checkTokens(tokens token.Tokens, maxMarks int) error {
	brackets, marks := 0, map[token.Type]int{}
	for _, t := range tokens {
		switch t.Type {
		case token.SequenceStartType, token.MappingStartType:
			brackets++
		case token.SequenceEndType, token.MappingEndType:
			brackets = max(brackets-1, 0)
		case token.SequenceEntryType, token.MappingValueType, token.CollectEntryType:
			marks[t.Type]++
		case token.AnchorType, token.AliasType, token.TagType, token.MappingKeyType:
			return lineError(t,
				"a plan takes no YAML anchors, aliases or tags; write the value out, and quote text that starts with &, *, ! or ?")
		default:
			continue
		}
		switch {
		case t.Type == token.MappingValueType && t.Prev != nil && len(t.Prev.Value) > maxKeyBytes:
			return lineError(t, "%.20q… is too long for a field's name; quote text that has a colon in it", t.Prev.Value)
		case brackets > maxBrackets || brackets == 0 && t.Indicator == token.BlockStructureIndicator && t.Position.Column > maxColumn:
			return lineError(t, "nested more deeply than any plan; check the brackets and the indentation, "+
				"and quote text that has a colon in it")
		case marks[t.Type] > maxMarks:
			return lineError(t, "more entries than any plan has; check that this is the plan and not a data file")
		}
	}
	return nil
}

func lineError(t *token.Token, format string, args ...any) error {
	return problem.Invalid.Errorf("line %d: %s", t.Position.Line, fmt.Sprintf(format, args...))
}

// Text returns a value as it was typed, whatever type YAML would give it.
func Text(node ast.Node) (string, bool) {
	switch node := node.(type) {
	case *ast.LiteralNode:
		return strings.TrimSpace(node.Value.Value), true
	case *ast.NullNode:
		return "", true
	case ast.ScalarNode:
		return strings.TrimSpace(node.GetToken().Value), true
	}
	return "", false
}
