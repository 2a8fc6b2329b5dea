package vocabulary

import (
	"regexp"
	"strings"

	"seglift/base/parallel"
	"seglift/table"
)

// IsAddress reports whether text is one e-mail address and nothing else.
func IsAddress(text string) bool {
	at := strings.IndexByte(text, '@')
	return at > 0 && at < len(text)-1 && !strings.ContainsAny(text, " ,;<>") && strings.IndexByte(text[at+1:], '@') < 0
}

func isWrittenAddress(text string) bool { return Address(text) != "" }

var addressInText = regexp.MustCompile(`[^\s,;:<>()"@]+@[^\s,;:<>()"'@]+`)

// AddressesIn returns the addresses in text such as `Pat <p@example.com>, b@example.com`, in the form that [table.ID] gives.
func AddressesIn(text string) []string {
	addresses := addressInText.FindAllString(text, -1)
	for i, address := range addresses {
		addresses[i] = table.ID(address)
	}
	return addresses
}

// Address returns the first address that text holds, or "".
func Address(text string) string {
	mailbox, domain, hasAt := strings.Cut(text, "@")
	if !hasAt {
		return ""
	}
	if isPlainPart(mailbox) && isPlainPart(domain) {
		return text
	}
	if bare := table.ID(text); IsAddress(bare) && !strings.HasPrefix(bare, "mailto:") {
		return bare
	}
	return table.ID(addressInText.FindString(text))
}

// isPlainPart reports whether one side of an address is written as nearly all are, and so needs no tidying.
func isPlainPart(text string) bool {
	plain := text != ""
	for i := 0; i < len(text) && plain; i++ {
		plain = plainInAddress[text[i]]
	}
	return plain
}

var plainInAddress = func() (plain [256]bool) {
	for _, c := range []byte("abcdefghijklmnopqrstuvwxyz0123456789._+-") {
		plain[c] = true
	}
	return plain
}()

// Addresses returns each row's [Address].
func Addresses(c *table.Column) *table.Strings {
	const partRows = 1 << 16
	parts := make([]*table.Strings, parallel.BlockCount(c.Len(), partRows))
	parallel.Do(len(parts), func(i int) {
		part := new(table.Strings)
		if c.Kind == table.Text {
			part.Grow(min(partRows, c.Len()), min(partRows, c.Len())*(c.Levels.TextBytes()/max(c.Levels.Len(), 1)+1))
		}
		for row := i * partRows; row < min((i+1)*partRows, c.Len()); row++ {
			part.Append(Address(c.Text(row)))
		}
		parts[i] = part
	})
	return table.Concat(parts...)
}
