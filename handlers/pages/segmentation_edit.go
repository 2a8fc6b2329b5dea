package pages

import (
	"context"
	"path"
	"time"

	"github.com/gin-gonic/gin"

	"seglift/base/problem"
	"seglift/internal/segments"
	"seglift/web"
)

// A segmentationEdit returns the segmentation to show next, and what to say about it.
type segmentationEdit func(context.Context, *segments.Segmentation, web.Form) (*segments.Segmentation, string, error)

func (p *Pages) editSegmentation(edit segmentationEdit) action {
	return with(p.app.Segments.Get, func(c *gin.Context, segmentation *segments.Segmentation) error {
		form := posted(c)
		if segmentation.Result == nil {
			return problem.Conflict.Errorf("this segmentation has no segments to change")
		}
		next, flash, err := edit(c.Request.Context(), segmentation, form)
		if err != nil {
			return p.renderSegmentation(c, refuse(c, &form, err), segmentation, form, path.Base(c.FullPath()))
		}
		return redirect(c, "/segments/"+next.ID, flash)
	})
}

func (p *Pages) renameSegments(ctx context.Context, segmentation *segments.Segmentation, form web.Form) (*segments.Segmentation, string, error) {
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
	renamed, err := p.app.Segments.Rename(ctx, segmentation.ID, names)
	return renamed, "The new names are saved.", err
}

func (p *Pages) retitleSegmentation(ctx context.Context, segmentation *segments.Segmentation, form web.Form) (*segments.Segmentation, string, error) {
	renamed, err := p.app.Segments.Retitle(ctx, segmentation.ID, form.Get("name"))
	return renamed, "The new name is saved.", err
}

func (p *Pages) mergeSegments(ctx context.Context, segmentation *segments.Segmentation, form web.Form) (*segments.Segmentation, string, error) {
	merged, err := p.app.Segments.Merge(ctx, segmentation.ID, form.Values["segments"], form.Get("into"))
	return merged, "", err
}

func (p *Pages) cutTree(ctx context.Context, segmentation *segments.Segmentation, form web.Form) (*segments.Segmentation, string, error) {
	var k int
	if err := (bindings{bind("k", &k, asWhole[int]())}).read(form); err != nil {
		return nil, "", err
	}
	cut, err := p.app.Segments.CutTree(ctx, segmentation.ID, k, 0)
	return cut, "", err
}

// freezeSegments takes the names too, since this is the last chance to give them.
func (p *Pages) freezeSegments(ctx context.Context, segmentation *segments.Segmentation, form web.Form) (*segments.Segmentation, string, error) {
	var asOf time.Time
	if err := (bindings{bind("as_of", &asOf, asTime(func() *time.Location { return time.UTC }))}).read(form); err != nil {
		return nil, "", err
	}
	if _, _, err := p.renameSegments(ctx, segmentation, form); err != nil {
		return nil, "", err
	}
	frozen, err := p.app.Segments.Freeze(ctx, segmentation.ID, asOf)
	return frozen, "The segments are frozen, and ready to be tested.", err
}

func (p *Pages) cancelSegmentation(c *gin.Context) error {
	segmentation, err := p.app.Segments.Cancel(c.Request.Context(), c.Param("id"))
	if err != nil {
		return err
	}
	return redirect(c, "/segments/"+segmentation.ID, "")
}

func (p *Pages) deleteSegmentation(c *gin.Context) error {
	if err := p.app.Segments.Delete(c.Request.Context(), c.Param("id")); err != nil {
		return err
	}
	return redirect(c, "/segments", "The segmentation is deleted.")
}
