package value

import (
	"slices"
	"strings"

	"golang.org/x/text/currency"
	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

// Locale is how a locale's spreadsheets write. With no locale, the strings
// are empty and the delimiter is the comma.
type Locale struct {
	Language  string
	Decimal   string
	DateOrder string
	Delimiter byte
	// NoPoint says that numbers have no point at all, not even between thousands.
	NoPoint bool
	// Currency is the ISO code of the region's.
	Currency string
}

// x/text has no date patterns, so these list the regions that do not put the
// day first.
var (
	monthFirstRegions = strings.Fields("US PH PR PA FM MH GU AS VI MP UM")
	yearFirstRegions  = strings.Fields("CN TW JP KR KP MN HU LT SE IR CA ZA")
)

// LookUpLocale looks up a language tag. It is false for one that is not known.
func LookUpLocale(name string) (Locale, bool) {
	locale := Locale{Delimiter: ','}
	tag, err := language.Parse(name)
	if err != nil || tag == language.Und {
		return locale, name == "" || err == nil
	}
	base, _ := tag.Base()
	locale.Language, locale.Decimal, locale.DateOrder = base.String(), ".", DMY
	if sample := message.NewPrinter(tag).Sprintf("%.1f", 1234567.5); strings.HasSuffix(sample, ",5") {
		locale.Decimal, locale.Delimiter, locale.NoPoint = ",", ';', !strings.Contains(sample, ".")
	}
	if unit, confidence := currency.FromTag(tag); confidence != language.No {
		locale.Currency = unit.String()
	}
	switch region, _ := tag.Region(); {
	case slices.Contains(monthFirstRegions, region.String()):
		locale.DateOrder = MDY
	case slices.Contains(yearFirstRegions, region.String()):
		locale.DateOrder = YMD
	}
	return locale, true
}
