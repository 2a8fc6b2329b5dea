package segmenting

import (
	"path"
	"time"

	"github.com/gin-gonic/gin"

	"seglift/base/problem"
	"seglift/handlers/pages/input"
	"seglift/handlers/pages/site"
	"seglift/internal/segments"
	"seglift/web"
)

// Edit is a form that changes a segmentation which has its segments.
type Edit struct {
	*gin.Context
	segmentation *segments.Segmentation
	form         web.Form
}

// WithEdit shows a refused edit's dialog again.
func (p Pages) WithEdit(do func(Edit) error) site.Action {
	return site.With(p.App.Segments.Get, func(c *gin.Context, segmentation *segments.Segmentation) error {
		if segmentation.Result == nil {
			return problem.Conflict.Errorf("this segmentation has no segments to change")
		}
		form := site.Posted(c)
		if err := do(Edit{c, segmentation, form}); err != nil {
			status := site.Refuse(c, &form, err)
			return p.renderSegmentation(c, status, segmentation, form, path.Base(c.FullPath()))
		}
		return nil
	})
}

// goTo shows the segmentation that an edit gave, unless it was refused.
func (e Edit) goTo(edited *segments.Segmentation, err error, flash string) error {
	if err != nil {
		return err
	}
	return site.Redirect(e.Context, "/segments/"+edited.ID, flash)
}

func (p Pages) RenameSegments(e Edit) error {
	return e.goTo(e.segmentation, p.saveNames(e), "The new names are saved.")
}

func (p Pages) saveNames(e Edit) error {
	names := map[string]string{}
	for i, segment := range e.segmentation.Result.Segments {
		if was := e.form.Get("was_" + nameField(i)); was != "" && was != segment.Name {
			clear(e.form.Values) // the dialog then shows the names as they are now
			return problem.Conflict.Errorf("the segments were renamed elsewhere after you opened this page; check their new names below")
		}
		if name := e.form.Get(nameField(i)); name != "" && name != segment.Name {
			names[segment.Name] = name
		}
	}
	if len(names) == 0 {
		return nil
	}
	_, err := p.App.Segments.Rename(e.Request.Context(), e.segmentation.ID, names)
	return err
}

func (p Pages) RetitleSegmentation(e Edit) error {
	renamed, err := p.App.Segments.Retitle(e.Request.Context(), e.segmentation.ID, e.form.Get("name"))
	return e.goTo(renamed, err, "The new name is saved.")
}

func (p Pages) MergeSegments(e Edit) error {
	merged, err := p.App.Segments.Merge(e.Request.Context(), e.segmentation.ID, e.form.Values["segments"], e.form.Get("into"))
	return e.goTo(merged, err, "")
}

func (p Pages) CutTree(e Edit) error {
	var k int
	if err := input.Bind("k", &k, input.Whole[int]()).Read(e.form); err != nil {
		return err
	}
	cut, err := p.App.Segments.CutTree(e.Request.Context(), e.segmentation.ID, k, 0)
	return e.goTo(cut, err, "")
}

// FreezeSegments takes the names too, since this is the last chance to give them.
func (p Pages) FreezeSegments(e Edit) error {
	var asOf time.Time
	if err := input.Bind("as_of", &asOf, input.Time(func() *time.Location { return time.UTC })).Read(e.form); err != nil {
		return err
	}
	if err := p.saveNames(e); err != nil {
		return err
	}
	frozen, err := p.App.Segments.Freeze(e.Request.Context(), e.segmentation.ID, asOf)
	return e.goTo(frozen, err, "The segments are frozen, and ready to be tested.")
}

func (p Pages) CancelSegmentation(c *gin.Context) error {
	segmentation, err := p.App.Segments.Cancel(c.Request.Context(), c.Param("id"))
	if err != nil {
		return err
	}
	return site.Redirect(c, "/segments/"+segmentation.ID, "")
}

func (p Pages) DeleteSegmentation(c *gin.Context) error {
	if err := p.App.Segments.Delete(c.Request.Context(), c.Param("id")); err != nil {
		return err
	}
	return site.Redirect(c, "/segments", "The segmentation is deleted.")
}
