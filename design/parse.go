package design

import (
	"errors"
	"fmt"
	"io"
	"os"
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

// Load reads and validates a plan file. Each fault names the file and the line.
func Load(path string) (*Plan, error) {
	data, err := readPlanFile(path)
	if err != nil {
		return nil, problem.Invalid.Errorf("cannot read the plan: %v", err)
	}
	d, err := decode(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	d.validate()
	var located []error
	for _, fault := range d.faults {
		located = append(located, fmt.Errorf("%s%s: %w", path, d.place(fault.Field), fault))
	}
	if len(located) > 0 {
		return nil, errors.Join(located...)
	}
	return &d.plan, nil
}

func readPlanFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, MaxPlanBytes+1))
}

// Parse reads a plan in YAML or JSON, applies the defaults and validates it.
// It reports all faults at once, each with its field: see [problem.All].
func Parse(data []byte) (*Plan, error) {
	d, err := decode(data)
	if err != nil {
		return nil, err
	}
	d.validate()
	return d.result()
}

// Decode is [Parse] for an unfinished draft: it refuses only what it cannot read.
func Decode(data []byte) (*Plan, error) {
	d, err := decode(data)
	if err != nil {
		return nil, err
	}
	return d.result()
}

func (d *decoder) result() (*Plan, error) {
	if err := d.err(); err != nil {
		return nil, err
	}
	return &d.plan, nil
}

// validate adds the plan's faults, apart from those that merely follow from a field that could not be read.
func (d *decoder) validate() {
	unread := slices.Clone(d.explained)
	found := d.plan.faults()
	_, given := d.lines["extra_cost"]
	found.require(given, "extra_cost", "is required: what tailoring adds to the cost of contacting one customer, which may be 0")
	_, given = d.lines["sends"]
	found.require(d.plan.Sends != 0 || !given, "sends", sendsRule)
	for i, s := range d.plan.Segments {
		_, given := d.lines[segmentField(i, "per_arm")]
		found.require(s.PerArm != 0 || !given, segmentField(i, "per_arm"),
			"cannot be 0; remove it to enrol the whole segment, or move the segment to untested")
	}
	for _, fault := range found {
		if !slices.ContainsFunc(unread, func(field string) bool { return within(fault.Field, field) }) {
			d.add(fault)
		}
	}
}

func within(field, parent string) bool {
	rest, ok := strings.CutPrefix(field, parent)
	return ok && (rest == "" || rest[0] == '.' || rest[0] == '[')
}

// place returns ", line N" for a field, or for the nearest thing around it that was written down.
func (d *decoder) place(field string) string {
	for field != "" {
		if line, ok := d.lines[field]; ok {
			return fmt.Sprintf(", line %d", line)
		}
		field = field[:max(strings.LastIndexAny(field, ".["), 0)]
	}
	return ""
}

// syntaxTree parses the one YAML document in data. JSON is YAML too.
func syntaxTree(data []byte) (ast.Node, error) {
	if len(data) > MaxPlanBytes {
		return nil, problem.TooLarge.Errorf("a plan may be at most %d KB; check that this is the plan and not a data file", MaxPlanBytes>>10)
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(encoding.Nop.NewDecoder()), data)
	if err != nil || !utf8.Valid(text) {
		return nil, problem.Invalid.Errorf("the plan is not UTF-8 text; save it as YAML or JSON in UTF-8")
	}
	tokens := lexer.Tokenize(withPlainSpaces(string(text)))
	if err := checkTokens(tokens); err != nil {
		return nil, err
	}
	file, err := parser.Parse(tokens, 0)
	if syntax, ok := errors.AsType[yaml.Error](err); ok && syntax.GetToken() != nil {
		return nil, lineError(syntax.GetToken(), "not valid YAML or JSON: %.200s; indent with spaces, close every bracket, "+
			"give each field once, and quote text that has a colon in it", syntax.GetMessage())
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
		return nil, problem.Invalid.Errorf("found no plan; write one in YAML or JSON with name, send_at, window, margin, extra_cost and segments")
	}
	return documents[0].Body, nil
}

// Plans nest five deep, and the largest has some thousands of entries with short names. The
// parser's time and memory grow with the products of these, so far more is refused before it runs.
const (
	maxBrackets = 8
	maxColumn   = 100 // of a list item or a field's colon, outside brackets
	maxKeyBytes = 100
	maxMarks    = 15 * MaxSegments // colons, commas or dashes
)

func checkTokens(tokens token.Tokens) error {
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
			return lineError(t, "a plan takes no YAML anchors, aliases or tags; write the value out, and quote text that starts with &, *, ! or ?")
		default:
			continue
		}
		switch {
		case t.Type == token.MappingValueType && t.Prev != nil && len(t.Prev.Value) > maxKeyBytes:
			return lineError(t, "%.20q… is too long for a field's name; quote text that has a colon in it", t.Prev.Value)
		case brackets > maxBrackets || brackets == 0 && t.Indicator == token.BlockStructureIndicator && t.Position.Column > maxColumn:
			return lineError(t, "nested more deeply than any plan; check the brackets and the indentation, and quote text that has a colon in it")
		case marks[t.Type] > maxMarks:
			return lineError(t, "more entries than any plan has; check that this is the plan and not a data file")
		}
	}
	return nil
}

func lineError(t *token.Token, format string, args ...any) error {
	return problem.Invalid.Errorf("line %d: %s", t.Position.Line, fmt.Sprintf(format, args...))
}
