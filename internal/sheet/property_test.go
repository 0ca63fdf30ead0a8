package sheet

import (
	"cmp"
	"flag"
	"math/big"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/shopspring/decimal"
	"pgregory.net/rapid"

	"github.com/taskcenter-go/taskcenter/internal/sheet/grid"
	"github.com/taskcenter-go/taskcenter/internal/sheet/value"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// check runs a property on a fixed seed, unless -rapid.seed gives another.
func check(t *testing.T, property func(*rapid.T)) {
	if flag.Lookup("rapid.seed").Value.String() == "0" {
		must(t, flag.Set("rapid.seed", "20240504"))
	}
	rapid.Check(t, property)
}

var (
	awkward = rapid.SampledFrom(list("=", "+", "-", "@", "'", `"`, ",", ";", "\t", "|", "\r", "\n", " ", "0", "7", ".", "_x000D_", "_x0041", "\x0B", "&", "<", "ñ", "Щ", "😀", "\uFFFE", "#N/A", "7,7E+12", "sep="))
	// Reading cleans text, so only clean text can come back the same.
	texts = rapid.Map(rapid.SliceOfN(rapid.OneOf(awkward, awkward, rapid.StringN(1, 3, -1)), 0, 6), func(parts []string) string {
		return grid.Clean(strings.ReplaceAll(strings.Join(parts, ""), "\x00", ""))
	})
	amounts = rapid.Custom(func(t *rapid.T) decimal.Decimal {
		coefficient := big.NewInt(rapid.Int64().Draw(t, "coefficient"))
		coefficient.Mul(coefficient, big.NewInt(rapid.SampledFrom([]int64{1, 1, 1000, 987654321}).Draw(t, "factor")))
		if rapid.Bool().Draw(t, "reads two ways") {
			return decimal.New(rapid.Int64Range(-999_999, 999_999).Draw(t, "thousandths"), -3)
		}
		return decimal.NewFromBigInt(coefficient, rapid.Int32Range(-20, 3).Draw(t, "exponent"))
	})
	instants = rapid.Custom(func(t *rapid.T) time.Time {
		// The second range is the hour that Madrid's clocks repeated in 2024.
		seconds := rapid.OneOf(rapid.Int64Range(-3e9, 6e9), rapid.Int64Range(1729987200, 1729994400)).Draw(t, "seconds")
		unit := rapid.SampledFrom([]time.Duration{time.Second, time.Millisecond, time.Microsecond, 1}).Draw(t, "unit")
		return time.Unix(seconds, rapid.Int64Range(0, 1e9-1).Draw(t, "nanos")).UTC().Truncate(unit)
	})
	anyItem = rapid.Custom(func(t *rapid.T) item {
		return item{
			Name: texts.Draw(t, "name"), Amount: rapid.Ptr(amounts, true).Draw(t, "amount"), Count: rapid.Int64().Draw(t, "count"),
			Day: instants.Draw(t, "day").Truncate(24 * time.Hour), At: rapid.Ptr(instants, true).Draw(t, "at"), Active: rapid.Ptr(rapid.Bool(), true).Draw(t, "active"),
		}
	})
	locales    = list("", "en-US", "en-IN", "es-CO", "es-MX", "ru", "de-CH", "ja")
	anyOptions = rapid.Custom(func(t *rapid.T) tasks.FileOptions {
		return tasks.FileOptions{
			Format:    rapid.SampledFrom([]tasks.Format{tasks.FormatCSV, tasks.FormatXLSX}).Draw(t, "format"),
			Locale:    rapid.SampledFrom(locales).Draw(t, "locale"),
			Delimiter: rapid.SampledFrom(list("", "", ",", "tab", "|", ":")).Draw(t, "delimiter"),
			Decimal:   rapid.SampledFrom(list("", "", ".", ",")).Draw(t, "decimal"),
			DateOrder: rapid.SampledFrom(list("", "", "dmy", "mdy", "ymd")).Draw(t, "order"),
		}
	})
	anyZone = rapid.SampledFrom(list("", "America/Bogota", "Europe/Madrid", "Asia/Kathmandu"))
)

func checkImport(t *rapid.T, file []byte, options tasks.FileOptions, zone string, want []item) {
	got, rejections := importAs[item](t, file, options, zone)
	if len(got) != len(want) || len(rejections) > 0 {
		t.Fatalf("%d of %d rows came back, with the errors %v", len(got), len(want), rejections)
	}
	for i := range want {
		equal(t, list(describe(got[i])), describe(want[i]))
	}
}

func TestAnExportImportsToTheSameValues(t *testing.T) {
	check(t, func(t *rapid.T) {
		rows, options, zone := rapid.SliceOfN(anyItem, 0, 12).Draw(t, "rows"), anyOptions.Draw(t, "options"), anyZone.Draw(t, "zone")
		file, _ := export(t, rows, options, zone)
		checkImport(t, file, stated(options), zone, rows)
	})
}

// stated adds the decimal mark that an export was written with, where its options
// alone would leave the file at odds with its locale.
func stated(options tasks.FileOptions) tasks.FileOptions {
	if options.Delimiter != "" {
		options.Decimal = decimalMarkOf(options)
	}
	return options
}

func decimalMarkOf(options tasks.FileOptions) string {
	locale, _ := value.LookUpLocale(options.Locale)
	return cmp.Or(options.Decimal, locale.Decimal, ".")
}

// checkAcrossLocales imports an export in every locale. Each row must come back the
// same, unless it or the file is refused with the name of the option, which must then help.
func checkAcrossLocales[T any](t *rapid.T, rows []T, show func(T) string) {
	written, zone := anyOptions.Draw(t, "options"), anyZone.Draw(t, "zone")
	// Nothing in a file can tell these two.
	if written.DateOrder = ""; written.Delimiter == ":" {
		written.Delimiter = ""
	}
	file, _ := export(t, rows, written, zone)
	for _, locale := range locales {
		options := tasks.FileOptions{Locale: locale}
		if _, err := scanFile(t, file, Request{Columns: bindTo[T](t).Columns(), Options: options}); err != nil {
			wantFailure(t, err, "ambiguous_decimal", "`decimal`")
			options.Decimal = decimalMarkOf(written)
		}
		got, rejections := importAs[T](t, file, options, zone)
		want := slices.Clone(rows)
		for _, rejection := range slices.Backward(rejections) {
			if options.Decimal != "" || !strings.Contains(rejection.Message.String(), "`decimal`") {
				t.Fatalf("in %q, a row was rejected with %v", locale, rejection)
			}
			want = slices.Delete(want, int(rejection.Row-2), int(rejection.Row-1))
		}
		if !slices.EqualFunc(got, want, func(a, b T) bool { return show(a) == show(b) }) {
			t.Fatalf("in %q, the file %q gave %v", locale, file, got)
		}
	}
}

func TestAnExportImportsInAnyLocale(t *testing.T) {
	check(t, func(t *rapid.T) { checkAcrossLocales(t, rapid.SliceOfN(anyItem, 1, 8).Draw(t, "rows"), describe) })
}

func TestAnExportOfOneColumnImportsInAnyLocale(t *testing.T) {
	type price struct {
		Amount decimal.Decimal `col:"amount"`
	}
	prices := rapid.Map(amounts, func(d decimal.Decimal) price { return price{d} })
	check(t, func(t *rapid.T) {
		checkAcrossLocales(t, rapid.SliceOfN(prices, 1, 4).Draw(t, "rows"), func(p price) string { return p.Amount.String() })
	})
}

func TestRejectedRowsImportToTheSameValues(t *testing.T) {
	check(t, func(t *rapid.T) {
		rows, options, zone := rapid.SliceOfN(anyItem, 0, 12).Draw(t, "rows"), anyOptions.Draw(t, "options"), anyZone.Draw(t, "zone")
		data, _ := export(t, rows, options, zone)
		file := mustScan(t, data, Request{Columns: bindTo[item](t).Columns(), Options: stated(options), TimeZone: zone})
		var (
			subset     []item
			rejections []tasks.RowError
		)
		for i, row := range rows {
			if rapid.Bool().Draw(t, "rejected") {
				subset = append(subset, row)
				rejections = append(rejections, tasks.RowError{Row: int64(i + 2), Message: tasks.Text{"en": texts.Draw(t, "reason")}})
			}
		}
		// The second upload has another locale, and none of the first one's options.
		second := tasks.FileOptions{Locale: anyOptions.Draw(t, "second").Locale}
		if options.Delimiter == ":" {
			second.Delimiter = ":"
		}
		checkImport(t, file.rejectedFile(t, options.Locale, rejections...), second, zone, subset)
	})
}

// FuzzScan checks that any bytes are refused or read whole, and that their
// rejected-rows file reads the same.
func FuzzScan(f *testing.F) {
	for _, seed := range list("\x00+00", "a,b,c\n1,2.5,04/05/2024\n", "sep=;\rT\ra;c;b\r\"x\r\";1 ene 24;(1.234,5)\r-1;;;;9\r", "\xFF\xFEa\x00\n\x001\x00", "a,b,Source row,Rejection reason [b=comma]\n'=1,1.500,2,x,y\nTotal,1",
		"a;b, USD;c (dd/mm/yy)\n1;2;3\n'x';$ -;-\n\"x \"y\"\";5;#N/A\nSubtotal;5\n7,7E+12;1.500;0000-00-00", "a;b;;c\n;x;y;\n1;2;3;4") {
		f.Add([]byte(seed), uint8(0))
		f.Add([]byte(seed), uint8(5))
	}
	f.Add(oneSheet(row("a", "b"), row("x", number("1.5", twoDecimals))).Bytes(), uint8(1))
	f.Fuzz(func(t *testing.T, data []byte, variant uint8) {
		request := Request{Columns: columnsOf("a b:decimal c:timestamp")}
		request.Options.Locale = list("", "es-CO", "en-US", "ja")[variant%4]
		if variant&4 != 0 {
			request.Options.HeaderRow = new(int(variant >> 6))
		}
		if variant&8 != 0 {
			request.GroupBy = list("a")
		}
		request.Options.StripApostrophes = variant&16 != 0
		request.Columns[0].Key = variant&32 != 0
		file, err := scanFile(t, data, request)
		if err != nil {
			if asFailure(err) == nil {
				t.Fatalf("not a failure: %v", err)
			}
			return
		}
		rows := file.read(t)
		var rejections []tasks.RowError
		for _, row := range rows {
			throughJSON(t, &row)
			rejections = append(rejections, refusedRow(row.Row))
		}
		request.Options.Delimiter = file.Delimiter
		again := mustScan(t, file.rejectedFile(t, "en", rejections...), request).read(t)
		if len(again) != len(rows) || int64(len(rows)) != file.Rows {
			t.Fatalf("%d rows were counted, %d read, and %d read again", file.Rows, len(rows), len(again))
		}
		for i := range rows {
			if rows[i].Error == nil || rows[i].Error.Code == tooManyCells.code {
				again[i].Row = rows[i].Row
				equal(t, linesOf(request.Columns, again[i:i+1]), linesOf(request.Columns, rows[i:i+1])...)
			}
		}
	})
}
