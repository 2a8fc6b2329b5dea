package segmenting

import (
	"context"
	"path"
	"time"

	"github.com/gin-gonic/gin"

	"seglift/base/problem"
	"seglift/handlers/pages/input"
	"seglift/handlers/pages/site"
	"seglift/internal/segments"
	"seglift/web"
)

// A Edit returns the segmentation to show next, and what to say about it.
type Edit func(context.Context, *segments.Segmentation, web.Form) (*segments.Segmentation, string, error)

func (p Pages) EditSegmentation(edit Edit) site.Action {
	return site.With(p.App.Segments.Get, func(c *gin.Context, segmentation *segments.Segmentation) error {
		form := site.Posted(c)
		if segmentation.Result == nil {
			return problem.Conflict.Errorf("this segmentation has no segments to change")
		}
		next, flash, err := edit(c.Request.Context(), segmentation, form)
		if err != nil {
			return p.renderSegmentation(c, site.Refuse(c, &form, err), segmentation, form, path.Base(c.FullPath()))
		}
		return site.Redirect(c, "/segments/"+next.ID, flash)
	})
}

func (p Pages) RenameSegments(ctx context.Context, segmentation *segments.Segmentation, form web.Form) (*segments.Segmentation, string, error) {
	names := map[string]string{}
	for i, segment := range segmentation.Result.Segments {
		if was := form.Get("was_" + nameField(i)); was != "" && was != segment.Name {
			clear(form.Values) // the dialog then shows the names as they are now
			return nil, "", problem.Conflict.Errorf("the segments were renamed elsewhere after you opened this page; check their new names below")
		}
		if name := form.Get(nameField(i)); name != "" && name != segment.Name {
			names[segment.Name] = name
		}
	}
	if len(names) == 0 {
		return segmentation, "", nil
	}
	renamed, err := p.App.Segments.Rename(ctx, segmentation.ID, names)
	return renamed, "The new names are saved.", err
}

func (p Pages) RetitleSegmentation(ctx context.Context, segmentation *segments.Segmentation, form web.Form) (*segments.Segmentation, string, error) {
	renamed, err := p.App.Segments.Retitle(ctx, segmentation.ID, form.Get("name"))
	return renamed, "The new name is saved.", err
}

func (p Pages) MergeSegments(ctx context.Context, segmentation *segments.Segmentation, form web.Form) (*segments.Segmentation, string, error) {
	merged, err := p.App.Segments.Merge(ctx, segmentation.ID, form.Values["segments"], form.Get("into"))
	return merged, "", err
}

func (p Pages) CutTree(ctx context.Context, segmentation *segments.Segmentation, form web.Form) (*segments.Segmentation, string, error) {
	var k int
	if err := input.Bind("k", &k, input.Whole[int]()).Read(form); err != nil {
		return nil, "", err
	}
	cut, err := p.App.Segments.CutTree(ctx, segmentation.ID, k, 0)
	return cut, "", err
}

// FreezeSegments takes the names too, since this is the last chance to give them.
func (p Pages) FreezeSegments(ctx context.Context, segmentation *segments.Segmentation, form web.Form) (*segments.Segmentation, string, error) {
	var asOf time.Time
	if err := input.Bind("as_of", &asOf, input.Time(func() *time.Location { return time.UTC })).Read(form); err != nil {
		return nil, "", err
	}
	if _, _, err := p.RenameSegments(ctx, segmentation, form); err != nil {
		return nil, "", err
	}
	frozen, err := p.App.Segments.Freeze(ctx, segmentation.ID, asOf)
	return frozen, "The segments are frozen, and ready to be tested.", err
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
