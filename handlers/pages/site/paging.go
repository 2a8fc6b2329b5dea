package site

import (
	"slices"
	"strconv"
	"strings"

	"github.com/gin-gonic/gin"

	"seglift/table"
)

const rowsOnAPage = 25

// Paging says which part of a list a page shows, for the "search" and "pager" partials.
type Paging struct {
	Query string
	// All counts the whole list, and Found those of it that match the query.
	All, Found int
	// First and Last count from 1, among those found.
	First, Last int
	// Previous and Next are links, and are empty at the ends.
	Previous, Next string
}

// Searchable reports whether the list is long enough to need a search box.
func (p Paging) Searchable() bool { return p.Query != "" || p.All > rowsOnAPage/2 }

// PageOf returns the rows that the request's q and page ask for. A row matches if its text has every word of q.
func PageOf[Row any](c *gin.Context, rows []Row, text func(Row) string) ([]Row, Paging) {
	shown := Paging{Query: strings.TrimSpace(c.Query("q")), All: len(rows)}
	words := strings.Fields(table.Fold(shown.Query))
	rows = slices.DeleteFunc(slices.Clone(rows), func(row Row) bool {
		folded := table.Fold(text(row))
		return slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(folded, word) })
	})

	pages := max((len(rows)+rowsOnAPage-1)/rowsOnAPage, 1)
	page, _ := strconv.Atoi(c.Query("page"))
	page = min(max(page, 1), pages)
	link := func(page int) string {
		if page < 1 || page > pages {
			return ""
		}
		query := c.Request.URL.Query()
		query.Set("q", shown.Query)
		query.Set("page", strconv.Itoa(page))
		return "?" + query.Encode()
	}
	shown.Found, shown.First, shown.Last = len(rows), (page-1)*rowsOnAPage+1, min(page*rowsOnAPage, len(rows))
	shown.Previous, shown.Next = link(page-1), link(page+1)
	return rows[shown.First-1 : shown.Last], shown
}
