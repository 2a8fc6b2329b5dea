package profile

import (
	"regexp"
	"slices"
	"strings"

	"seglift/cluster/feature"
)

var units = regexp.MustCompile(`\s+\(.*\)$`)

// columnWords spells a header as lower-case words: "Annual Income (k$)" is "annual income".
func columnWords(header string) string { return feature.Words(units.ReplaceAllString(header, "")) }

// everyday are the words that read well in a description, in the singular. A header with any other is quoted
// as it stands, since it may be shorthand: "MntMeatProducts" is no phrase.
var everyday = strings.Fields(`
	a and at by for from has in is of on per since the to with
	active annual average daily first gross last lifetime monthly net new online paid recent senior total weekly yearly
	bought clicked joined opened ordered returned subscribed verified
	account ad age amount app backup balance basket bill billing birth brand call campaign card cart catalog catalogue category channel
	charge child children city click complaint contract cost count country coupon credit customer date day deal delivery dependent device
	discount education email engagement family frequency gender household income internet item language level limit login loyalty margin
	marital member membership method mobile month newsletter number open order page partner payment phone plan point price product
	profit purchase quantity rate rating recency refund region return revenue review salary sale satisfaction score security service session share
	signup size source spend spending spent state status store subscriber subscription support tenure ticket tier time transaction type
	usage value view visit web week year`)

// Called words a column for a sentence that gives its figures. A header with a unit is therefore quoted whole.
func Called(header string) string {
	text, _ := phrase(feature.Words(header), header)
	return text
}

// phrase returns words, which were made of header, if they are all everyday ones, and otherwise the header in quotes.
func phrase(words, header string) (text string, plain bool) {
	unusual := func(word string) bool {
		return !slices.Contains(everyday, word) && !slices.Contains(everyday, strings.TrimSuffix(word, "s"))
	}
	if words == "" || slices.ContainsFunc(strings.Fields(words), unusual) {
		return "“" + header + "”", false
	}
	return words, true
}
