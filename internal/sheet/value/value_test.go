package value

import (
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/taskcenter-go/taskcenter/internal/sheet/grid"
)

func TestParseNumber(t *testing.T) {
	// Each is written with a decimal comma; "" is a refusal.
	for text, want := range map[string]string{
		"0": "0", "-0,50": "-0.5", "+7": "7", ",5": "0.5", "5,": "5", "007": "7",
		"1.234.567,89": "1234567.89", "1 234 567": "1234567", "1'234.567,8": "1234567.8", "1\u2009234": "1234",
		"−5": "-5", "5-": "-5", "(1.234,5)": "-1234.5", "- 5": "-5", "１２，５": "12.5",
		"$ 1.500": "1500", "-$5": "-5", "$ (5)": "-5", "($5)": "-5", "5,5 €": "5.5", "1 500 руб.": "1500",
		"COP 1.200,50": "1200.5", "US$ 35": "35", "S/ 35": "35", "S/.35": "35", "1 200,50 RUB": "1200.5", "$ 35 USD": "35", "-COP$35": "-35", "35EUR": "35", "R$ (5)": "-5",
		"USD 5 EUR": "", "5 PCS": "", "5 cup": "", "$$5": "", "USD": "",
		"1,5E3": "1500", "1e-2": "0.01", "12345678901234567890123,5": "12345678901234567890123.5",
		"": "", "-": "", ",": "", "$": "", "1.5": "", "12.34,5": "", "1234.567": "", "0.500": "", "1,2,3": "", "1,234.5": "", "1 234.567": "",
		"--5": "", "-5-": "", "(-5)": "", "5%": "", "5 kg": "", "5¢": "", "10²": "", "NaN": "", "Inf": "", "0x10": "", "1_000": "", "1e": "", "1e9999": "", "1.500e3": "",
		strings.Repeat("9", 1001): "",
	} {
		got := ""
		if n, ok := ParseNumber(text, ','); ok {
			got = n.Decimal().String()
		}
		if got != want {
			t.Errorf("%.30q gave %.30q, want %q", text, got, want)
		}
	}
}

func TestParseMoment(t *testing.T) {
	const day = "2024-01-31T00:00:00Z"
	for text, want := range map[string]string{
		"2024-01-31": day, "2024/1/31": day, "20240131": day, "31.01.2024": day, "31/1/24": day, "31-01-2024": day, "３１/01/2024": day,
		"31 Jan 2024": day, "31-ene-24": day, "31 de enero de 2024": day, "31 ene. 2024": day, "January 31st, 2024": day, "2024-Jan-31": day,
		"31 января 2024 г.": day, "31.янв.24": day, "31.01.2024г.": day, "31/01/2024 0:00": day,
		"31 января 2024 года": day, "miércoles, 31 de enero de 2024": day, "Wednesday, January 31, 2024": day,
		"1/2/0224": "", "01.01.0001 0:00:00": "", "0224-02-01": "0224-02-01T00:00:00Z",
		"01/02/50": "1950-02-01T00:00:00Z", "29/02/2024": "2024-02-29T00:00:00Z",
		"31/01/2024 12:05 AM": "2024-01-31T00:05:00Z", "31/01/2024, 12:05:09\u202Fp.\u00A0m.": "2024-01-31T12:05:09Z",
		"2024-01-31T10:00:00.25+05:30": "2024-01-31T04:30:00.25Z", "2024-01-31 10:00:00-05": "2024-01-31T15:00:00Z",
		"2024-01-31 10:00:00 +0300": "2024-01-31T07:00:00Z", "2024-01-31 10:00 UTC": "2024-01-31T10:00:00Z",
		"29/02/2023": "", "31/04/2024": "", "00/01/2024": "", "0000-00-00": "", "31/01/202": "", "31/01/20245": "", "31/01-2024": "", "31/01": "", "ene-24": "",
		"45322": "", "31012024": "", "31 Foo 2024": "", "2024-01-31 24:00": "", "2024-01-31 10:60": "", "2024-01-31 13:00 PM": "", "2024-01-31 10:00 EST": "", "2024-01-31x": "",
	} {
		got := ""
		if m, ok := ParseMoment(text, DMY); ok {
			instant, _ := m.In(time.UTC)
			got = instant.Format(time.RFC3339Nano)
		}
		if got != want {
			t.Errorf("%q gave %q, want %q", text, got, want)
		}
	}
}

func TestLocales(t *testing.T) {
	for locale, want := range map[string]Locale{
		"":      {Delimiter: ','},
		"en":    {"en", ".", MDY, ',', false, "USD"},
		"en-GB": {"en", ".", DMY, ',', false, "GBP"},
		"es":    {"es", ",", DMY, ';', false, "EUR"},
		"es_CO": {"es", ",", DMY, ';', false, "COP"},
		"es-MX": {"es", ".", DMY, ',', false, "MXN"},
		"ru-RU": {"ru", ",", DMY, ';', true, "RUB"},
		"hu":    {"hu", ",", YMD, ';', true, "HUF"},
	} {
		if got, ok := LookUpLocale(locale); !ok || got != want {
			t.Errorf("%q gave %+v", locale, got)
		}
	}
}

var exponent = regexp.MustCompile(`([\d.])[eE][-+]?\d+`)

// FuzzNumber checks that the evidence of a cell agrees with how it is then read,
// and that reading neither drops nor invents digits.
func FuzzNumber(f *testing.F) {
	for _, seed := range []string{"1.500", "-1,5", "(1 234,50 €)", "1'234.567", "1.5e-3", "COP $ -1.200,5", "S/. 35", "12,34,567.5 EUR", "0,500", "$ -", "Итого:", "#N/A", "'007'", "Sum (k USD)", "123456789012345678901"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if name, _, _ := CutUnit(text); !strings.HasPrefix(text, name) {
			t.Fatalf("the name before the unit is %q", name)
		}
		if bare := strings.NewReplacer("'", ""); bare.Replace(StripApostrophes(text)) != bare.Replace(text) {
			t.Fatalf("more than apostrophes was stripped: %q", StripApostrophes(text))
		}
		if dash, _ := IsDash(text); (dash || ReadTotalLabel(text) != NoLabel || KindOf(text) == grid.Error) && IsNumber(text) {
			t.Fatal("a number was taken for a dash, a label or an error")
		}
		point, isPoint := ParseNumber(text, '.')
		comma, isComma := ParseNumber(text, ',')
		if want := weigh(isPoint, isComma, point.Decimal().Equal(comma.Decimal())); ReadNumber(text).Evidence != want {
			t.Fatalf("the evidence is %d, want %d", ReadNumber(text).Evidence, want)
		}
		if !isPoint {
			return
		}
		mantissa := exponent.ReplaceAllString(strings.Map(plainRune, text), "$1")
		digits := strings.Join(strings.FieldsFunc(mantissa, func(r rune) bool { return r < '0' || r > '9' }), "")
		if got := point.Decimal().Abs().Coefficient().String(); strings.TrimLeft(got, "0") != strings.TrimLeft(digits, "0") {
			t.Fatalf("read the digits %s", got)
		}
	})
}

// FuzzMoment checks that a cell which gives no evidence reads alike in both
// orders, and that what is read is a real date.
func FuzzMoment(f *testing.F) {
	for _, seed := range []string{"04/05/2024", "24-05-04", "2024-05-04T10:00:00.5+03:00", "4 de mayo de 2024 3:04 p. m.", "May 4, 24", "20240504", "01.01.0001 0:00:00"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		dmy, isDMY := ParseMoment(text, DMY)
		mdy, isMDY := ParseMoment(text, MDY)
		if evidence := ReadDate(text, false).Evidence; evidence != TwoWays && evidence != weigh(isDMY, isMDY, dmy == mdy) {
			t.Fatalf("the evidence is %d for %+v and %+v", evidence, dmy, mdy)
		}
		if IsNoDate(text) && isDMY && dmy.Year > 1 {
			t.Fatalf("%+v was taken for no date", dmy)
		}
		if year, month, day := dmy.Date().Add(dmy.Clock).Date(); isDMY && (year != dmy.Year || int(month) != dmy.Month || day != dmy.Day) {
			t.Fatalf("%+v is no real moment", dmy)
		}
	})
}
