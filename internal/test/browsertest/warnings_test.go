package browsertest

import "testing"

func TestWarningsStandBesideTheirControls(t *testing.T) {
	parallel(t)
	s := newStack(t)
	b := s.signIn(ana)
	b.click("button", "Import")
	b.click("a", "Import budget lines")
	b.upload("bank.csv", "Code,Name,Amount\n'007,Fees,\"1,500\"\n'008,Post,-\n")
	b.see(".warned:has([name=strip_apostrophes])", "The “Apostrophes” option takes them off.")
	b.see(".warned:has([name=decimal])", "1,500 is 1500")
	b.see(".banner.warning", "A lone dash was read as 0")
	b.audit("warnings")

	b.fill("strip_apostrophes", "Take off")
	b.seeNo(".banner.warning", "Apostrophes")
	b.click(".dialog-foot button", "Import")
	b.see(".banner", "2 rows imported")
	s.wantValue("007=1500 008=0", `SELECT string_agg(code || '=' || trim_scale(amount), ' ' ORDER BY code) FROM lines`)
	b.see(".banner.warning", "1,500 is 1500")
	b.click("a", "View task")
	b.see(".drawer .banner.warning", "set the “Decimal mark” option")
}
