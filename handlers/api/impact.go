package api

import (
	"errors"
	"io"
	"net/http"
	"reflect"
	"strconv"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/gin-gonic/gin"

	"seglift/analysis/programme"
	"seglift/base/problem"
	"seglift/design"
	"seglift/internal/auth"
	"seglift/internal/impact"
	"seglift/internal/report"
)

const findingsOnAPage = 50

type findingsPage struct {
	Findings []programme.Finding `json:"findings" doc:"The latest first. They must not be added up."`
	Total    int                 `json:"total" doc:"How many there are on all pages."`
}

var impactPeriodFields = []field{
	{name: "from", doc: "The period's start: a date or a time, in the newest plan's zone. By default, when the holdout began."},
	{name: "to", doc: "Its end, which is not part of it. By default, the start of today."},
	{name: "holdout", doc: "The number of one of the holdout's periods, if the dates touch several."},
}

var impactPriceFields = []field{
	{name: "margin_rate", doc: "The fraction of revenue that is margin, in place of the plans' margins."},
	{name: "sends", doc: "How often each slot went out in the period, as in newsletter:13,push:4. A bare number is the default slot's."},
	{name: "confirm_complete", doc: "true if no orders are missing, although the outcomes check suspects it."},
}

func (s *server) impactRoutes() {
	op := huma.Operation{OperationID: "get-impact", Method: http.MethodGet, Path: "/impact", Tags: []string{programmeTag}}
	op.Summary, op.Responses = "Measure the programme against the global holdout", s.jsonResponse(reflect.TypeFor[programme.Impact]())
	op.Parameters = append(queryParameters(impactPeriodFields...), queryParameters(impactPriceFields...)...)
	s.handleImpact(op, func(c *gin.Context, request impact.Request) error {
		measured, err := s.app.Impact.Measure(c.Request.Context(), request)
		if err == nil {
			c.JSON(http.StatusOK, measured)
		}
		return err
	})
	s.impactDownload(op, "xlsx", excelMediaType, report.ImpactExcel)
	s.impactDownload(op, "csv", csvMediaType, report.ImpactCSV)

	op.OperationID, op.Path, op.Summary = "list-findings", "/impact/findings", "List the period's tests and roll-outs"
	op.Parameters = append(queryParameters(impactPeriodFields...), queryParameters(field{name: "page", doc: "From 1, with 50 on each."})...)
	op.Responses = s.jsonResponse(reflect.TypeFor[findingsPage]())
	s.handleImpact(op, s.listFindings)
}

func (s *server) handleImpact(op huma.Operation, handler func(*gin.Context, impact.Request) error) {
	s.handleRaw(auth.Read, op, func(c *gin.Context) error {
		request := impact.Request{From: c.Query("from"), To: c.Query("to")}
		var faults [4]error
		request.Holdout, faults[0] = numberQuery(c, "holdout")
		request.ConfirmComplete, faults[1] = flagQuery(c, "confirm_complete")
		request.MarginRate, faults[2] = marginRateQuery(c)
		request.Sends, faults[3] = sendsQuery(c)
		if err := errors.Join(faults[:]...); err != nil {
			return err
		}
		return handler(c, request)
	})
}

func marginRateQuery(c *gin.Context) (float64, error) {
	if c.Query("margin_rate") == "" {
		return 0, nil
	}
	rate, err := strconv.ParseFloat(c.Query("margin_rate"), 64)
	if err != nil || rate <= 0 {
		return 0, problem.Fieldf("margin_rate", "must be a fraction above 0, such as 0.4")
	}
	return rate, nil
}

func sendsQuery(c *gin.Context) (map[string]int, error) {
	sends := map[string]int{}
	for _, item := range strings.FieldsFunc(strings.Join(c.QueryArray("sends"), ","), func(r rune) bool { return r == ',' || r == ' ' }) {
		slot, written, named := strings.Cut(item, ":")
		if !named {
			slot, written = design.DefaultSlot, item
		}
		times, err := strconv.Atoi(written)
		if err != nil {
			return nil, problem.Fieldf("sends", "%.40q is not a slot and a whole number; write newsletter:13", item)
		}
		sends[slot] = times
	}
	return sends, nil
}

func (s *server) listFindings(c *gin.Context, request impact.Request) error {
	page, err := numberQuery(c, "page")
	if err != nil {
		return err
	}
	scope, err := s.app.Impact.Scope(c.Request.Context(), request)
	if err != nil {
		return err
	}
	all := scope.Findings()
	shown := all[min(min(max(page-1, 0), len(all))*findingsOnAPage, len(all)):]
	shown = shown[:min(findingsOnAPage, len(shown))]
	if err := s.app.Impact.Fill(c.Request.Context(), scope, shown); err != nil {
		return err
	}
	c.JSON(http.StatusOK, findingsPage{shown, len(all)})
	return nil
}

func (s *server) impactDownload(
	op huma.Operation, extension, mediaType string, write func(io.Writer, *programme.Impact, []programme.Finding) error,
) {
	op.OperationID, op.Path = op.OperationID+"-"+extension, op.Path+"."+extension
	op.Summary, op.Responses = "Download it for finance, as "+strings.ToUpper(extension), fileResponse(mediaType)
	s.handleImpact(op, func(c *gin.Context, request impact.Request) error {
		ctx := c.Request.Context()
		measured, err := s.app.Impact.Measure(ctx, request)
		if err != nil {
			return err
		}
		scope, err := s.app.Impact.Scope(ctx, request)
		if err != nil {
			return err
		}
		findings := scope.Findings()
		if err := s.app.Impact.Fill(ctx, scope, findings); err != nil {
			return err
		}
		attach(c, mediaType, "impact."+extension)
		return write(c.Writer, measured, findings)
	})
}
