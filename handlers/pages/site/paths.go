package site

import (
	"net/url"
	"path"
	"strings"

	"seglift/internal/experiments"
)

// ExperimentPath leads to one page of a test, such as "readout".
func ExperimentPath(experiment *experiments.Experiment, page string) string {
	return "/experiments/" + experiment.ID + "/" + page
}

// Downloads are where a readout's files are: Path, then an extension, then Query.
type Downloads struct{ Path, Query string }

// As returns the link to one kind of file.
func (d Downloads) As(extension string) string { return d.Path + "." + extension + d.Query }

// OnThisSite keeps only an address's path and query, so that a crafted link cannot lead elsewhere after signing in.
func OnThisSite(address string) string {
	parsed, err := url.Parse(address)
	if err != nil || !strings.HasPrefix(parsed.Path, "/") {
		return "/"
	}
	return (&url.URL{Path: path.Clean(parsed.Path), RawQuery: parsed.Query().Encode()}).String()
}
