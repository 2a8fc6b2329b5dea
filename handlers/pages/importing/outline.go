package importing

import (
	"fmt"
	"strconv"
	"strings"

	"seglift/design"
	"seglift/handlers/pages/site"
	"seglift/internal/intake"
	"seglift/web"
)

// outline is the columns of the chosen file. The form's input "arm" holds an index into it.
type outline []intake.OutlineColumn

// Columns offers every column.
func (o outline) Columns() []web.Option {
	return site.Options(o, func(column intake.OutlineColumn) web.Option { return site.Named(column.Name) })
}

// SegmentColumns offers those that have few enough values.
func (o outline) SegmentColumns() (all []web.Option) {
	for _, column := range o {
		if column.Groups != nil {
			all = append(all, web.Option{Value: column.Name, Label: withExamples(column)})
		}
	}
	return all
}

// ArmColumns offers those that could hold arms, by index.
func (o outline) ArmColumns() (all []web.Option) {
	for i, column := range o {
		if o.CouldHoldArms(i) {
			all = append(all, web.Option{Value: strconv.Itoa(i), Label: withExamples(column)})
		}
	}
	return all
}

func (o outline) CouldHoldArms(column int) bool {
	const mostGroups = 20
	return column >= 0 && column < len(o) && len(o[column].Groups) >= 2 && len(o[column].Groups) <= mostGroups
}

func withExamples(column intake.OutlineColumn) string {
	var examples []string
	for _, group := range column.Groups[:min(len(column.Groups), 3)] {
		examples = append(examples, group.Name)
	}
	return fmt.Sprintf("%s: %.60s…", column.Name, strings.Join(examples, ", "))
}

// suggest sets the inputs that depend on the file, from the names that need no explaining.
func (o outline) suggest(form web.Form) {
	form.Values.Del("arm")
	for i, column := range o {
		for j, group := range column.Groups {
			form.Values.Del(o.GroupField("arm", i, j))
			if arm, known := design.ParseAction(group.Name); known {
				form.Values.Set("arm", strconv.Itoa(i))
				form.Values.Set("segment_column", "segment")
				form.Values.Set(o.GroupField("arm", i, j), arm.String())
			}
		}
	}
}
