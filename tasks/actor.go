package tasks

import "slices"

// Roles that the center gives a meaning to.
const (
	// RoleAdmin sees and commands every task of its tenant.
	RoleAdmin = "tasks:admin"
	// RoleOperator opens the control routes and asynqmon.
	RoleOperator = "tasks:operator"
)

// Actor is the person for whom a task runs. It is stored with the task, so it
// must never hold a credential.
type Actor struct {
	Tenant  string   `json:"tenant"`
	Company string   `json:"company,omitempty"`
	ID      string   `json:"id"`
	Name    string   `json:"name,omitempty"`
	Roles   []string `json:"roles,omitempty"`
	// Locale is a BCP 47 tag. It picks the language of messages, and how
	// numbers and dates are read and written.
	Locale string `json:"locale,omitempty"`
	// TimeZone is an IANA name. Empty means UTC.
	TimeZone   string            `json:"time_zone,omitempty"`
	Attributes map[string]string `json:"attributes,omitempty"`
}

// HasRole reports whether the actor holds any of the roles.
func (a Actor) HasRole(roles ...string) bool {
	return slices.ContainsFunc(roles, func(role string) bool { return slices.Contains(a.Roles, role) })
}

// CanSee reports whether a may see and command a task launched by creator:
// it is the same user in the same company, or an admin of the tenant.
func (a Actor) CanSee(creator Actor) bool {
	if a.Tenant != creator.Tenant {
		return false
	}
	return a.HasRole(RoleAdmin) || (a.ID == creator.ID && a.Company == creator.Company)
}
