package table_test

import (
	"testing"

	"github.com/taskcenter-go/taskcenter/tasks"
)

func TestAnAdminsFollowUpReadsAsItsUsersImportDid(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.reset(`CREATE TABLE items (sku text PRIMARY KEY CONSTRAINT closed CHECK (sku = 'a'), at timestamptz, price numeric)`)
	r.declare(tasks.Table{Shared: true, Key: []string{"sku"}, Columns: columns("sku", "at", "price")})
	clerk, admin := ann, ann
	clerk.TimeZone = "America/Bogota"
	admin.ID, admin.Roles, admin.Locale, admin.TimeZone = "root", []string{tasks.RoleAdmin}, "ru", "Europe/Moscow"
	const header, values = "sku\tat\tprice / ", "\t2026-05-04 15:30\t1,500"
	first := r.ends(r.run(clerk, r.csv(insert, header+"a"+values+" / b"+values)), "inserted=1 | 3:check_failed:sku")
	r.exec(`ALTER TABLE items DROP CONSTRAINT closed`)
	repair := r.ends(r.run(admin, r.declared.Repair(first.ID)), "inserted=1")
	correction := r.csv(insert, header+"c"+values)
	correction.Link = &tasks.Link{TaskID: repair.ID, Kind: tasks.LinkCorrection}
	r.ends(r.run(admin, correction), "inserted=1")
	r.expect(`SELECT sku, (at AT TIME ZONE 'UTC')::time, price FROM items ORDER BY 1`, "a,20:30:00,1500;b,20:30:00,1500;c,20:30:00,1500")
}
