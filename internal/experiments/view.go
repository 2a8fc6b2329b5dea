package experiments

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"seglift/analysis"
	"seglift/base/human"
	"seglift/base/problem"
	"seglift/design"
	"seglift/randomize"
	"seglift/table"
)

// State says what has been done to an experiment.
type State string

const (
	Drafted    State = "draft"
	Registered State = "registered"
	Closed     State = "closed"
	Cancelled  State = "cancelled"
)

// Stage is a finer [State], which also follows the clock.
type Stage string

const (
	StageDraft        Stage = "draft"
	StageScheduled    Stage = "scheduled"
	StageRunning      Stage = "running"
	StageReadyToClose Stage = "ready_to_close"
	StageClosed       Stage = "closed"
	StageRolledOut    Stage = "rolled_out"
	StageCancelled    Stage = "cancelled"
)

// NextAction is what an experiment's owner should do now.
type NextAction struct {
	Code string `json:"code" enum:"register,send,add_events,look,close,roll_out,read,remeasure,none"`
	Text string `json:"text"`
}

// Experiment is a test at any stage. It holds no comparison of arms until the test is closed.
type Experiment struct {
	ID              string       `json:"id"`
	SegmentationID  string       `json:"segmentation_id,omitempty" doc:"Absent for an imported test that brought its own segments."`
	Name            string       `json:"name"`
	State           State        `json:"state" enum:"draft,registered,closed,cancelled"`
	Stage           Stage        `json:"stage" enum:"draft,scheduled,running,ready_to_close,closed,rolled_out,cancelled"`
	Next            NextAction   `json:"next"`
	Plan            *design.Plan `json:"plan" doc:"With the latest send time."`
	ExcludeRollouts bool         `json:"exclude_rollouts"`
	CreatedAt       time.Time    `json:"created_at"`

	RegisteredAt  *time.Time             `json:"registered_at,omitempty"`
	Fingerprint   string                 `json:"fingerprint,omitempty"`
	Method        design.Method          `json:"method,omitempty" doc:"The version of the rules that read the test out. Closing fixes it."`
	Seed          string                 `json:"seed,omitempty"`
	Imported      bool                   `json:"imported,omitempty"`
	Source        *analysis.Source       `json:"source,omitempty" doc:"The columns and groups of an import's file."`
	Archival      *Archival              `json:"archival,omitempty"`
	Retrospective string                 `json:"retrospective,omitempty" doc:"Why the test carries that label."`
	Segments      []randomize.Tally      `json:"segments,omitempty"`
	Amendments    []design.Amendment     `json:"amendments,omitempty"`
	Predecessors  []analysis.Predecessor `json:"cancelled_predecessors,omitempty"`
	WindowStart   *time.Time             `json:"window_start,omitempty"`
	WindowEnd     *time.Time             `json:"window_end,omitempty"`
	Stopped       map[string]int         `json:"stopped,omitempty" doc:"For each segment that a look settled early, how many waves it gets."`
	Cancellation  *Cancellation          `json:"cancellation,omitempty"`
	Revisions     []Revision             `json:"revisions,omitempty"`
	Rollout       *Rollout               `json:"rollout,omitempty"`

	Rows     *table.Report     `json:"rows,omitempty" doc:"In the reply to an import, what became of the file's rows."`
	Warnings []problem.Warning `json:"warnings"`
}

// Archival says when an imported test was put away as a mistake.
type Archival struct {
	At         time.Time `json:"at"`
	By         string    `json:"by"`
	ReplacedBy string    `json:"replaced_by,omitempty" doc:"The import that corrects it."`
}

// Cancellation says when and why an experiment was given up.
type Cancellation struct {
	At     time.Time `json:"at"`
	By     string    `json:"by"`
	Reason string    `json:"reason"`
	Sent   bool      `json:"sent" doc:"Whether the send time had come, or the send log showed a send."`
}

// Revision sums up one stored readout.
type Revision struct {
	Number  int                      `json:"number" doc:"1 is the readout stored at closing."`
	At      time.Time                `json:"at"`
	By      string                   `json:"by"`
	Status  analysis.Status          `json:"status"`
	Verdict design.Verdict           `json:"verdict" doc:"The pooled verdict."`
	Winners []string                 `json:"winners"`
	Actions map[string]design.Action `json:"actions" doc:"What the plan's rule gives each segment that should not get the control."`
}

// Campaigns lists the campaigns that the test sends, the generic one first.
func (e *Experiment) Campaigns() []string { return e.Plan.Protocol().Campaigns() }

// List lists every experiment, newest first.
func (s *Service) List(ctx context.Context) ([]*Experiment, error) {
	records, err := s.Records(ctx)
	views := make([]*Experiment, len(records))
	for i, r := range records {
		views[i] = r.view(s.db.Now())
	}
	return views, err
}

// Get returns one experiment.
func (s *Service) Get(ctx context.Context, id string) (*Experiment, error) {
	r, err := s.Record(ctx, id)
	if err != nil {
		return nil, err
	}
	return r.view(s.db.Now()), nil
}

// Changed is [Service.Change] for a use case that answers with the experiment.
func (s *Service) Changed(ctx context.Context, id string, work func(ctx context.Context, r *Record) error) (*Experiment, error) {
	if err := s.Change(ctx, id, work); err != nil {
		return nil, err
	}
	return s.Get(ctx, id)
}

func (r *Record) view(now time.Time) *Experiment {
	e := &Experiment{
		ID: r.ID, Name: r.Plan.Name, State: r.State(), Plan: r.Protocol.Plan, ExcludeRollouts: r.ExcludeRollouts,
		CreatedAt: r.CreatedAt, Warnings: []problem.Warning{},
	}
	e.Stage, e.Next = r.stage(now)
	if r.SegmentationID != nil {
		e.SegmentationID = *r.SegmentationID
	}
	if e.State == Drafted {
		return e
	}
	period := r.Protocol.Period()
	e.Method = r.Method()
	e.RegisteredAt, e.Fingerprint, e.Seed, e.Imported = r.RegisteredAt, r.Fingerprint, r.Seed, r.Imported
	e.Retrospective, e.Segments, e.Amendments, e.Predecessors = r.retrospective(), r.Tallies, r.Moves, r.Predecessors
	e.WindowStart, e.WindowEnd, e.Stopped, e.Rollout = &period.Start, &period.End, r.Stopped(), r.rolloutView()
	if r.Import != nil {
		e.Source = &r.Import.Source
	}
	if a := r.Archival; a != nil {
		e.Archival, e.Next = &Archival{a.At, a.Actor, a.ReplacedBy}, NextAction{"none", "It was archived as a mistaken import."}
	}
	if c := r.Cancellation; c != nil {
		e.Cancellation = &Cancellation{At: c.At, By: c.Actor, Reason: c.Reason, Sent: c.WavesSent > 0}
	}
	for _, stored := range r.Readouts {
		e.Revisions = append(e.Revisions, Revision{
			stored.Revision, stored.At, stored.Actor, stored.Status, stored.Verdict, stored.Winners, Recommended(stored),
		})
	}
	return e
}

func (r *Record) stage(now time.Time) (Stage, NextAction) {
	switch r.State() {
	case Drafted:
		return StageDraft, NextAction{"register", "Finish the plan and register it."}
	case Cancelled:
		return StageCancelled, NextAction{"none", "Nothing more is sent. The test stays on record."}
	case Closed:
		return r.closedStage()
	}
	looks, first := r.Protocol.LooksDone(now), r.Protocol.WindowOf(0)
	switch {
	case r.Protocol.IsTriggered() && looks == 0:
		return r.flowStage(now)
	case now.Before(first.Start):
		return StageScheduled, NextAction{"send", fmt.Sprintf("Load the send lists, and send from %s.", human.Time(first.Start))}
	case looks == 0:
		return StageRunning, NextAction{"add_events", fmt.Sprintf("Add orders and the send log. The window ends on %s.", human.Time(first.End))}
	case r.dueWave(now) > 1:
		return StageRunning, NextAction{"send", fmt.Sprintf("Send wave %d of %d now. "+
			"Add the latest orders first, since they may settle a segment.",
			r.dueWave(now), r.Protocol.Waves.Count)}
	case looks < r.Protocol.Waves.Count && len(r.Stops) < len(r.Protocol.Segments):
		return StageRunning, NextAction{"look", fmt.Sprintf("Add the latest orders and read the result after wave %d of %d. "+
			"The next wave's window ends on %s.",
			looks, r.Protocol.Waves.Count, human.Time(r.Protocol.WindowOf(looks).End))}
	default:
		return StageReadyToClose, NextAction{"close", "Add the last orders, then close the test to store its readout."}
	}
}

// dueWave returns the wave, counted from 1, whose time has come and which it is not yet late to send, or else 0.
func (r *Record) dueWave(now time.Time) int {
	wave := r.Protocol.WavesSent(now)
	if wave == 0 || len(r.Stops) == len(r.Protocol.Segments) {
		return 0
	}
	if window := r.Protocol.WindowOf(wave - 1); now.Sub(window.Start) > window.End.Sub(window.Start)/4 {
		return 0
	}
	return wave
}

func (r *Record) flowStage(now time.Time) (Stage, NextAction) {
	entries, end := r.Protocol.Entries(), human.Time(r.Protocol.Period().End)
	switch {
	case now.Before(entries.Start):
		return StageScheduled, NextAction{"send", fmt.Sprintf("Connect the flow. Customers enter from %s.", human.Time(entries.Start))}
	case entries.Contains(now):
		return StageRunning, NextAction{"add_events", fmt.Sprintf("Add orders and the send log. Customers enter until %s, "+
			"and the last window ends on %s.", human.Time(entries.End), end)}
	default:
		return StageRunning, NextAction{"add_events", fmt.Sprintf("Add orders and the send log. The last window ends on %s.", end)}
	}
}

func (r *Record) closedStage() (Stage, NextAction) {
	actions := Recommended(r.LatestReadout())
	winners := slices.Sorted(maps.Keys(actions))
	switch {
	case r.Rollout != nil:
		return StageRolledOut, r.rolloutView().next()
	case len(winners) > 0 && r.LatestReadout().Status == analysis.Invalid:
		return StageClosed, NextAction{"read", fmt.Sprintf("Read the readout: a health check failed, though not for %s.",
			human.List(winners, "and"))}
	case len(winners) > 0 && r.Protocol.IsTriggered():
		return StageClosed, NextAction{"read", fmt.Sprintf("In your campaign tool, have the flow give %s.", describeActions(actions))}
	case len(winners) > 0:
		return StageClosed, NextAction{"roll_out", fmt.Sprintf("Roll out %s.", describeActions(actions))}
	case r.LatestReadout().Status == analysis.Invalid:
		return StageClosed, NextAction{"read", "Read the readout. A health check failed, so it cannot tell where tailoring pays."}
	default:
		return StageClosed, NextAction{"read", "Read the readout. No segment was shown to pay for tailoring."}
	}
}

// describeActions words who gets what, as in "tailoring to s1 and s2, and silence to s3".
func describeActions(actions map[string]design.Action) string {
	var parts []string
	for _, action := range slices.Compact(slices.Sorted(maps.Values(actions))) {
		names := slices.DeleteFunc(slices.Sorted(maps.Keys(actions)), func(name string) bool { return actions[name] != action })
		words := cmp.Or(map[design.Action]string{design.Tailored: "tailoring", design.Holdout: "silence"}[action], string(action))
		parts = append(parts, words+" to "+human.List(names, "and"))
	}
	return strings.Join(parts, ", and ")
}
