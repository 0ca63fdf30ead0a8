package api

import (
	"net/http"
	"strings"
	"testing"

	"github.com/taskcenter-go/taskcenter/internal/center/store"
)

func TestAPartialPreviewReadsOnlyTheStart(t *testing.T) {
	t.Parallel()
	c := start(t, Config{AnswerWait: impatient})
	c.ownerOfImports()
	user, partial := c.importer("ana", ""), object{"partial": true, "rows": 1}
	const header, day = "code,amount,day\n", "rows.0.values.day"
	long := header + strings.Repeat("A,1.50,2026-04-03\n", 1100)

	t.Log("it does not wait for the user's scan of the whole file")
	release, err := c.previews.Wait(t.Context(), store.UserKey(user.actor))
	must(t, err)
	user.ask(long, partial).is(http.StatusOK).has("partial", true, "total", 0, "problem", nil, "rows.*.values.amount", []string{"1.5"}, "mapping.day", 3)
	user.ask(workbook("Lines\n"+long), partial).has("partial", true, "rows.*.values.code", []string{"A"})
	release()
	user.preview(long, nil).has("partial", nil, "total", 1100)

	t.Log("a short file, or a bad header, gets the whole answer")
	user.ask(header+"A,1,\n", partial).has("partial", nil, "total", 1)
	user.ask("amount,day\n1,\n", partial).has("partial", nil, "problem.code", "missing_column")

	t.Log("a late fault is left to the whole scan")
	broken := long + "A\xf1o,1,\n"
	user.ask(broken, partial).has("partial", true, "problem", nil)
	user.preview(broken, nil).has("problem.code", "bad_encoding")

	t.Log("so are dates whose order only a later row shows")
	undecided := header + strings.Repeat("A,,03/04/2026\n", 1100) + strings.Repeat("B,,25/04/2026\n", 10)
	user.ask(undecided, partial).has("partial", true, "problem", nil, day, "03/04/2026", "rows.0.values.amount", nil, "warnings", []string{})
	user.preview(undecided, nil).has("problem", nil, day, "2026-04-03")
}
