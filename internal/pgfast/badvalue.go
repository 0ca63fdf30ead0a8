package pgfast

import "strings"

// unableToEncode is in each of pgx's encoding errors, which have no type of their own.
const unableToEncode = "unable to encode"

// IsBadValue reports whether pgx, or [Copy], refused a value before Postgres saw
// it, such as 3000000000 for an integer. A Go type that the column can never take
// is the program's fault, and does not count.
func IsBadValue(err error) bool {
	return err != nil && strings.Contains(err.Error(), unableToEncode+" ") && strings.Contains(err.Error(), "OID ") &&
		!strings.Contains(err.Error(), "cannot find encode plan")
}
