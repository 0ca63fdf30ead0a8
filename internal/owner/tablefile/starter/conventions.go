package starter

import (
	"regexp"
	"strings"

	"github.com/taskcenter-go/taskcenter/internal/owner/table/catalog"
)

// A stamp is a column that the application fills in, and that a file should not hold.
type stamp int

const (
	notStamp stamp = iota
	createdAt
	updatedAt
	createdBy
	updatedBy
	// deletedAt and lockVersion are left to their defaults.
	deletedAt
	lockVersion
)

// The names of Rails and Laravel, and the usual ones in Django and Ecto.
var (
	createdStamps = []string{"created_at", "created_on", "created", "date_created", "inserted_at"}
	updatedStamps = []string{"updated_at", "updated_on", "updated", "modified_at", "modified", "date_modified", "date_updated", "last_modified"}
	deletedStamps = []string{"deleted_at", "discarded_at"}

	secretName = regexp.MustCompile(`(?i)(^|_)(password|passwd|secret|token|api_?key)(_(digest|hash|salt))?$`)
)

func stampOf(column *catalog.Column) stamp {
	isTime := strings.HasPrefix(column.Type.Name, "timestamp")
	switch name := column.Name; {
	case column.Generated:
		return notStamp
	case isTime && isNamed(name, createdStamps...):
		return createdAt
	case isTime && isNamed(name, updatedStamps...):
		return updatedAt
	case isTime && isNamed(name, deletedStamps...) && !column.NotNull:
		return deletedAt
	case column.Type.IsText() && isNamed(name, "created_by"):
		return createdBy
	case column.Type.IsText() && isNamed(name, "updated_by"):
		return updatedBy
	case name == "lock_version" && column.HasDefault():
		return lockVersion
	}
	return notStamp
}

func isSecret(column *catalog.Column) bool { return secretName.MatchString(column.Name) }

// isOptional reports whether a row can be inserted without the column.
func isOptional(column *catalog.Column) bool { return !column.NotNull || column.HasDefault() }
