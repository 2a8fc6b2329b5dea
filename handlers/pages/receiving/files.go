package receiving

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"seglift/analysis/event"
	"seglift/base/human"
	"seglift/internal/app"
	"seglift/internal/events"
	"seglift/internal/experiments"
	"seglift/web"
)

// eventFileRow tells an upload from others of the same name.
type eventFileRow struct {
	events.File
	Rows, Dates string
}

func (p Pages) eventFileRows(ctx context.Context) ([]eventFileRow, error) {
	files, err := p.App.Events.Files(ctx)
	if err != nil {
		return nil, err
	}
	tests, err := p.App.Experiments.List(ctx)
	names := map[string]string{}
	for _, test := range tests {
		names[test.ID], names[experiments.RolloutID(test.ID)] = test.Name, test.Name+", rolled out"
	}
	rows := make([]eventFileRow, len(files))
	for i, file := range files {
		rows[i] = eventFileRow{File: file, Rows: rowsOf(file, names[file.RecipientsOf]), Dates: datesOf(file)}
	}
	return rows, err
}

func rowsOf(file events.File, test string) string {
	if file.RecipientsOf != "" {
		return human.Quantity(file.Events, "recipient") + " of " + cmp.Or(file.Campaign, "a campaign") + " in " + test
	}
	const listed = 3
	var parts []string
	others := file.Events
	for _, name := range file.Names[:min(len(file.Names), listed)] {
		parts, others = append(parts, cmp.Or(name.Name, "No name")+": "+human.Count(name.Events)), others-name.Events
	}
	if others > 0 {
		parts = append(parts, "others: "+human.Count(others))
	}
	return cmp.Or(strings.Join(parts, "; "), "none")
}

func datesOf(file events.File) string {
	const day = "2 Jan 2006"
	if file.First == nil {
		return "No dates"
	}
	return strings.Join(slices.Compact([]string{file.First.Format(day), file.Last.Format(day)}), " to ")
}

// EventNames offers every event that a plan or the mapping knows.
func EventNames(ctx context.Context, a *app.App) ([]web.Option, error) {
	tests, err := a.Experiments.List(ctx)
	if err != nil {
		return nil, err
	}
	mapping, err := a.Events.Mapping(ctx)
	return slices.DeleteFunc(meaningOptions(tests, mapping), func(o web.Option) bool { return o.Value == event.Ignore }), err
}
