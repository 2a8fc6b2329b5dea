package tracking

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/url"
	"slices"

	"seglift/base/problem"
	"seglift/design"
	"seglift/handlers/pages/input"
	"seglift/handlers/pages/site"
	"seglift/internal/experiments"
	"seglift/internal/rollouts"
	"seglift/randomize"
	"seglift/web"
)

// actionChoice is the input that says what one segment is served.
type actionChoice struct {
	Segment, Field string
	// Current is the action that it has now or, before the roll-out, the one that the plan's rule gives it.
	Current design.Action
	Options []web.Option
}

func actionChoices(e *experiments.Experiment) []actionChoice {
	protocol, control, advised := e.Plan.Protocol(), e.Plan.Control(), e.Revisions[len(e.Revisions)-1].Actions
	current := advised
	if e.Rollout != nil {
		current = e.Rollout.AllActions()
	}
	choices := make([]actionChoice, len(protocol.Segments))
	for i, segment := range protocol.Segments {
		var actions []design.Action
		for _, arm := range segment.Variants() {
			actions = append(actions, protocol.Action(arm))
		}
		choices[i] = actionChoice{
			Segment: segment.Name, Field: fmt.Sprintf("actions[%d]", i), Current: cmp.Or(current[segment.Name], control),
			Options: site.Options(slices.Compact(append(actions, control, design.Holdout)), func(action design.Action) web.Option {
				option := web.Option{Value: string(action), Label: actionTitle(action)}
				if action == cmp.Or(advised[segment.Name], control) {
					option.Label += " (by the plan’s rule)"
				}
				return option
			}),
		}
	}
	return choices
}

func actionTitle(action design.Action) string {
	usual := map[design.Action]string{
		design.Tailored: "Its tailored campaign", design.Generic: "The generic campaign", design.Holdout: "Nothing",
	}
	return cmp.Or(usual[action], string(action))
}

func (rolloutView) ActionTitle(action design.Action) string { return actionTitle(action) }

// withRolloutDefaults fills the inputs that a form did not bring.
func withRolloutDefaults(form web.Form, choices []actionChoice) web.Form {
	values := url.Values{"comparison_share": {input.Percent.Format(randomize.DefaultComparisonShare)}}
	for _, choice := range choices {
		values.Set(choice.Field, string(choice.Current))
	}
	maps.Copy(values, form.Values)
	form.Values = values
	return form
}

// chosenActions returns those that differ from the current ones.
func chosenActions(form web.Form, e *experiments.Experiment) map[string]design.Action {
	actions := map[string]design.Action{}
	if len(e.Revisions) == 0 {
		return actions
	}
	for _, choice := range actionChoices(e) {
		if chosen := design.Action(form.Get(choice.Field)); chosen != "" && chosen != choice.Current {
			actions[choice.Segment] = chosen
		}
	}
	return actions
}

func (p Pages) RollOut(r Request) error {
	form := site.Posted(r.Context)
	var share float64
	var experiment *experiments.Experiment
	err := input.Bind("comparison_share", &share, input.Percent).Read(form)
	if err == nil && (share < 0.01 || share > 0.5) {
		err = problem.Fieldf("comparison_share", "type from 1 to 50; without this group the lift could never be measured again")
	} else if err == nil {
		request := rollouts.Request{ComparisonShare: &share, Actions: chosenActions(form, r.Experiment.Experiment), Reason: form.Get("reason")}
		experiment, err = p.App.Rollouts.RollOut(r.Request.Context(), r.Experiment.ID, request)
	}
	if err != nil {
		return p.renderRollout(r, site.Refuse(r.Context, &form, err), form, rolloutView{})
	}
	return r.goTo("rollout", "The test is rolled out "+experiment.Rollout.Reach()+".")
}

var changeFlashes = map[randomize.ChangeKind]string{
	randomize.ChangeActions: "The roll-out is changed. Download the lists again before the next send.",
	randomize.Pause:         "The roll-out is paused.",
	randomize.Resume:        "The roll-out is served again.",
	randomize.End:           "The roll-out has ended.",
}

// ChangeRollout does what the pressed button says.
func (p Pages) ChangeRollout(r Request) error {
	form := site.Posted(r.Context)
	change := randomize.Change{Kind: randomize.ChangeKind(form.Get("change")), Reason: form.Get("reason")}
	switch change.Kind {
	case randomize.Pause, randomize.Resume:
	case randomize.End:
		change.SupersededBy = form.Get("superseded_by")
	default:
		change.Kind, change.Actions = randomize.ChangeActions, chosenActions(form, r.Experiment.Experiment)
	}
	if _, err := p.App.Rollouts.Change(r.Request.Context(), r.Experiment.ID, change); err != nil {
		return p.renderRollout(r, site.Refuse(r.Context, &form, err), form, rolloutView{})
	}
	return r.goTo("rollout", changeFlashes[change.Kind])
}

func (p Pages) successors(ctx context.Context, id string) ([]web.Option, error) {
	all, err := p.App.Experiments.List(ctx)
	all = slices.DeleteFunc(all, func(e *experiments.Experiment) bool {
		return e.ID == id || e.Rollout == nil || e.Rollout.Status != randomize.Serving
	})
	return site.Options(all, func(e *experiments.Experiment) web.Option { return web.Option{Value: e.ID, Label: e.Name} }), err
}
