package store

import (
	"fmt"
	"reflect"
	"regexp"
	"strings"
	"time"
)

// writing is a statement on one row of tasks.runs, whose id is $1, with the inserts
// that go with it. Most of its cost to Postgres is in preparing the table's indexes
// and triggers, so a Group merges those with the same text into one.
type writing struct {
	// statement has fromArguments where a FROM clause can go.
	statement string
	// inserts select from run, and have joinArguments after it.
	inserts string
}

const fromArguments, joinArguments = "/*from*/", "/*join*/"

// single returns whether it wrote its row.
func (w writing) single() string {
	return "WITH run AS (" + w.statement + " RETURNING id, service)" + w.inserts + " SELECT EXISTS (SELECT FROM run)"
}

var (
	parameter  = regexp.MustCompile(`\$(\d+)`)
	arrayTypes = map[reflect.Type]string{
		reflect.TypeFor[string](): "text[]", reflect.TypeFor[*string](): "text[]", reflect.TypeFor[[]byte](): "bytea[]",
		reflect.TypeFor[bool](): "boolean[]", reflect.TypeFor[int64](): "bigint[]", reflect.TypeFor[float64](): "float8[]",
		reflect.TypeFor[*time.Time](): "timestamptz[]",
	}
)

// merged takes an array for each of the arguments, and returns the places in them,
// from 1, of the rows that it wrote. It is "" if an argument has no array type.
func (w writing) merged(args []any) string {
	arrays, names := make([]string, len(args)), make([]string, len(args))
	for i, arg := range args {
		arrayType, known := arrayTypes[reflect.TypeOf(arg)]
		if !known {
			return ""
		}
		// The subquery hides the length, so that Postgres keeps one plan for all.
		arrays[i], names[i] = fmt.Sprintf("(SELECT $%d::%s)", i+1, arrayType), fmt.Sprint("p", i+1)
	}
	const join = "JOIN a ON a.p1::uuid = run.id"
	body := strings.NewReplacer(fromArguments, "FROM a", joinArguments, join).Replace(w.statement + " RETURNING id, service)" + w.inserts)
	return fmt.Sprintf("WITH a AS (SELECT * FROM unnest(%s) WITH ORDINALITY AS a (%s, place)), run AS (%s SELECT ARRAY(SELECT place FROM run %s)",
		strings.Join(arrays, ", "), strings.Join(names, ", "), parameter.ReplaceAllString(body, "a.p$1"), join)
}

// transpose turns the members' arguments into one slice for each parameter.
func transpose(members []*member) []any {
	columns := make([]any, len(members[0].args))
	for i, first := range members[0].args {
		column := reflect.MakeSlice(reflect.SliceOf(reflect.TypeOf(first)), len(members), len(members))
		for place, m := range members {
			column.Index(place).Set(reflect.ValueOf(m.args[i]))
		}
		columns[i] = column.Interface()
	}
	return columns
}
