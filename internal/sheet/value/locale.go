package value

import (
	"slices"
	"strings"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

// Customs is how a locale's spreadsheets write. With no locale, the strings
// are empty and the delimiter is the comma.
type Customs struct {
	Language  string
	Decimal   string
	DateOrder string
	Delimiter byte
	// NoPoint says that numbers have no point at all, not even between thousands.
	NoPoint bool
}

// x/text has no date patterns, so these list the regions that do not put the
// day first.
var (
	monthFirstRegions = strings.Fields("US PH PR PA FM MH GU AS VI MP UM")
	yearFirstRegions  = strings.Fields("CN TW JP KR KP MN HU LT SE IR CA ZA")
)

// CustomsOf looks up a language tag. It is false for one that is not known.
func CustomsOf(locale string) (Customs, bool) {
	customs := Customs{Delimiter: ','}
	tag, err := language.Parse(locale)
	if err != nil || tag == language.Und {
		return customs, locale == "" || err == nil
	}
	base, _ := tag.Base()
	customs.Language, customs.Decimal, customs.DateOrder = base.String(), ".", DMY
	if sample := message.NewPrinter(tag).Sprintf("%.1f", 1234567.5); strings.HasSuffix(sample, ",5") {
		customs.Decimal, customs.Delimiter, customs.NoPoint = ",", ';', !strings.Contains(sample, ".")
	}
	switch region, _ := tag.Region(); {
	case slices.Contains(monthFirstRegions, region.String()):
		customs.DateOrder = MDY
	case slices.Contains(yearFirstRegions, region.String()):
		customs.DateOrder = YMD
	}
	return customs, true
}
