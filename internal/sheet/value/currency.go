package value

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/currency"
)

// currencySigns gives the ISO code of what people write for one, in lower case.
var currencySigns = map[string]string{
	"€": "EUR", "euro": "EUR", "euros": "EUR", "eur": "EUR", "£": "GBP", "₹": "INR", "rs": "INR", "₴": "UAH", "грн": "UAH", "₸": "KZT", "тг": "KZT", "тенге": "KZT",
	"₽": "RUB", "р": "RUB", "руб": "RUB", "рубль": "RUB", "рубля": "RUB", "рублей": "RUB", "rub": "RUB", "rur": "RUB", "zł": "PLN", "kč": "CZK",
	"us$": "USD", "u$s": "USD", "usd": "USD", "col$": "COP", "cop": "COP", "mx$": "MXN", "mxn": "MXN", "r$": "BRL", "rd$": "DOP",
	"ar$": "ARS", "cl$": "CLP", "ca$": "CAD", "a$": "AUD", "au$": "AUD", "c$": "C$", "s/": "PEN", "b/": "PAB", "bs": "BOB", "gs": "PYG", "q": "GTQ",
}

// dollars are the currencies that a bare $ may stand for.
var dollars = strings.Fields("USD COP MXN ARS CLP UYU DOP CUP CAD AUD NZD SGD HKD")

// currencyOf returns the ISO code of a sign or code, the sign itself where
// several currencies use it, or "".
func currencyOf(word string) string {
	if code := currencySigns[strings.ToLower(strings.TrimSuffix(word, "."))]; code != "" {
		return code
	}
	// A cent sign changes the amount.
	if r, size := utf8.DecodeRuneInString(word); size == len(word) && unicode.Is(unicode.Sc, r) && r != '¢' {
		return word
	}
	if unit, err := currency.ParseISO(word); err == nil && unit.String() == word && unit != currency.XXX {
		return word
	}
	// As in "COP $", with no space.
	if code := strings.Trim(word, "$"); code != word && slices.Contains(dollars, code) {
		return code
	}
	return ""
}

// IsCurrency tells whether a word is a currency's sign or code.
func IsCurrency(word string) bool { return currencyOf(word) != "" }

// SameCurrency compares the currencies of two [NumberReading] values. A bare $ is the
// locale's own, where that is a dollar or a peso.
func (l Locale) SameCurrency(a, b string) bool {
	if b == "$" {
		a, b = b, a
	}
	if a != "$" || a == b {
		return a == b
	}
	return b == l.Currency || slices.Contains(dollars, b) && !slices.Contains(dollars, l.Currency)
}

// cutCurrency removes the currency from both ends of a number. It may be there
// twice, as in "$ 35 USD". found is one that was removed before.
func cutCurrency(s, found string) (rest, code string) {
	const ends = "0123456789 ()+-"
	for s != "" && (!isDigit(s[0]) || !isDigit(s[len(s)-1])) {
		var word string
		if i := strings.IndexAny(s, ends+","); i > 0 && IsCurrency(s[:i]) {
			word, rest = s[:i], s[i:]
		} else if r, size := utf8.DecodeRuneInString(s); unicode.Is(unicode.Sc, r) && IsCurrency(s[:size]) {
			word, rest = s[:size], s[size:]
		} else if i := strings.LastIndexAny(s, ends) + 1; i < len(s) && IsCurrency(s[i:]) {
			word, rest = s[i:], s[:i]
		}
		code = currencyOf(word)
		if code == "" || found != "" && (code == found || !(Locale{}).SameCurrency(code, found)) {
			break
		}
		if s = strings.Trim(rest, " "); found == "" || found == "$" {
			found = code
		}
	}
	return s, found
}
