package design

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/goccy/go-yaml/ast"

	"seglift/base/human"
	"seglift/base/problem"
	"seglift/design/internal/syntax"
	"seglift/table/notation"
)

// decoder fills a plan from a syntax tree. The library's own would stop at the first fault,
// and would turn a segment named 007 into "7".
type decoder struct {
	plan Plan
	faults
	lines     map[string]int // where each field was written
	explained []string       // fields whose fault is already known
	times     []typedTime    // read last, since they depend on the time zone
}

type typedTime struct {
	field, text string
	target      *time.Time
}

func decode(data []byte) (*decoder, error) {
	const marksPerSegment = 15
	root, err := syntax.Parse(data, syntax.Limits{Bytes: MaxPlanBytes, Marks: marksPerSegment * MaxSegments})
	if err != nil {
		return nil, err
	}
	d := &decoder{plan: Defaults(), lines: map[string]int{}}
	d.fields(root, reflect.ValueOf(&d.plan).Elem(), "")
	if d.plan.Version > formatVersion {
		return nil, problem.Fieldf("version", "this plan was written by a newer seglift; upgrade to read it")
	}
	for _, typed := range d.times {
		*typed.target, err = ParseTime(typed.text, d.plan.Location())
		if err != nil {
			d.refuse(typed.field, "%v", err)
		}
	}
	d.plan.Metric = Metric(strings.ToLower(string(d.plan.Metric)))
	d.plan.Rule = Rule(strings.ToLower(string(d.plan.Rule)))
	d.plan.Currency = strings.ToUpper(d.plan.Currency)
	return d, nil
}

func (d *decoder) refuse(field, format string, args ...any) {
	if len(d.faults) <= maxFaults {
		d.explained = append(d.explained, field)
	}
	d.require(false, field, format, args...)
}

// fields reads a mapping into a struct, by its JSON names.
func (d *decoder) fields(node ast.Node, target reflect.Value, path string) {
	names := make([]string, target.NumField())
	for i := range names {
		names[i], _, _ = strings.Cut(target.Type().Field(i).Tag.Get("json"), ",")
	}
	mapping, ok := node.(*ast.MappingNode)
	if !ok {
		d.refuse(path, "must be a set of fields, as in {%s: …, %s: …}", names[0], names[1])
		return
	}
	if path != "" {
		path += "."
	}
	for _, entry := range mapping.Values {
		key := entry.Key.GetToken()
		field := fmt.Sprintf("%s%.60s", path, key.Value)
		index := slices.Index(names, key.Value)
		if index >= 0 && entry.Value.Type() == ast.NullType {
			continue
		}
		d.lines[field] = key.Position.Line
		if index >= 0 {
			isRate := target.Type().Field(index).Tag.Get("plan") == "rate"
			d.value(entry.Value, target.Field(index), field, isRate)
		} else if _, err := strconv.Atoi(key.Value); err == nil && entry.Value.Type() == ast.NullType {
			d.refuse(field, "a comma ends a value inside braces; write numbers as in 17340 or 0.05")
		} else if meant := syntax.Nearest(key.Value, names); meant != "" {
			d.refuse(field, "unknown field; did you mean %s?", meant)
			d.explained = append(d.explained, path+meant)
		} else {
			d.refuse(field, "unknown field; the fields here are %s", human.List(names, "and"))
		}
	}
}

func (d *decoder) value(node ast.Node, target reflect.Value, path string, isRate bool) {
	if target.Kind() == reflect.Pointer {
		target.Set(reflect.New(target.Type().Elem()))
		target = target.Elem()
	}
	text, isScalar := syntax.Text(node)
	switch value := target.Addr().Interface().(type) {
	case *Shares:
		d.shares(node, value, path)
	case *Waves:
		if isScalar {
			d.value(node, reflect.ValueOf(&value.Count).Elem(), path, false)
		} else {
			d.fields(node, target, path)
		}
	case *Guardrail:
		if isScalar {
			value.Event = text
		} else {
			d.fields(node, target, path)
		}
	case *Offer:
		if isScalar {
			value.Name = Action(text)
		} else {
			d.fields(node, target, path)
		}
	case *Segment, *Trigger:
		d.fields(node, target, path)
	case *[]Segment, *[]Guardrail, *[]Offer, *[]string:
		d.list(node, target, path)
	default:
		if !isScalar {
			d.refuse(path, "must be a single value; put it in quotes if it is text")
		} else if err := d.scalar(text, target, path, isRate); err != nil {
			d.refuse(path, "%v", err)
		}
	}
}

// shares reads a mapping whose keys are the names of arms. It replaces the default shares whole.
func (d *decoder) shares(node ast.Node, shares *Shares, path string) {
	*shares = Shares{}
	mapping, ok := node.(*ast.MappingNode)
	if !ok {
		d.refuse(path, "must be a set of fields, as in {tailored: …, generic: …}")
		return
	}
	for _, entry := range mapping.Values {
		key := entry.Key.GetToken()
		field, share := fmt.Sprintf("%s.%.60s", path, key.Value), 0.0
		d.lines[field] = key.Position.Line
		if entry.Value.Type() != ast.NullType {
			d.value(entry.Value, reflect.ValueOf(&share).Elem(), field, false)
		}
		shares.Set(Action(key.Value), share)
	}
}

func (d *decoder) list(node ast.Node, target reflect.Value, path string) {
	sequence, ok := node.(*ast.SequenceNode)
	if !ok {
		d.refuse(path, `must be a list: start each item's line with "- ", or write [] for none`)
		return
	}
	target.Set(reflect.MakeSlice(target.Type(), len(sequence.Values), len(sequence.Values)))
	for i, item := range sequence.Values {
		field := fmt.Sprintf("%s[%d]", path, i)
		d.lines[field] = item.GetToken().Position.Line
		d.value(item, target.Index(i), field, false)
	}
}

func (d *decoder) scalar(text string, target reflect.Value, path string, isRate bool) (err error) {
	switch value := target.Addr().Interface().(type) {
	case *time.Time:
		if text != "" {
			d.times = append(d.times, typedTime{path, text, value})
		}
	case *Span:
		*value, err = ParseSpan(text)
	case *float64:
		*value, err = parseNumber(text, isRate)
	case *int:
		*value, err = parseCount(text)
	case *bool:
		*value, err = parseFlag(text)
	default:
		target.SetString(text)
	}
	return err
}

func parseNumber(text string, isRate bool) (float64, error) {
	typed, _ := notation.ParseTyped(text)
	switch {
	case !typed.Plain && isRate:
		return 0, fmt.Errorf("%.40q is not a plain number; write a rate or a lift as in 0.015 or 1.5%%", text)
	case !typed.Plain || typed.Percent && !isRate:
		return 0, fmt.Errorf("%.40q is not a plain number; write it as in 1250.5, with no comma, currency or unit", text)
	case typed.Percent:
		return typed.Hundredths(), nil
	}
	return typed.Value, nil
}

func parseCount(text string) (int, error) {
	typed, _ := notation.ParseTyped(text)
	x := typed.Value
	grouped := strings.HasSuffix(text, ".000") // 12.000 is twelve thousand in much of the world
	if !typed.Plain || typed.Percent || x != math.Trunc(x) || math.Abs(x) > 1e15 || grouped {
		return 0, fmt.Errorf("%.40q is not a plain whole number; write it as in 17340", text)
	}
	return int(x), nil
}

func parseFlag(text string) (bool, error) {
	switch strings.ToLower(text) {
	case "true", "yes":
		return true, nil
	case "false", "no":
		return false, nil
	}
	return false, fmt.Errorf("%.40q is neither true nor false", text)
}
