package document

import (
	"encoding/base64"
	"io"
	"runtime"
	"strings"
	"testing"

	"github.com/plumb/plumb/internal/testkit"
)

const releaseMail = `From: Ann Lee <ann@example.com>
To: Bob Ray <bob@example.com>
Subject: Re: Release date

Bob, we have decided to move the release to 17 March.
Please tell support today.

Ann Lee
Product Manager, Example Ltd.

On Mon, 3 Mar 2025, Bob Ray wrote:
> The release is planned for 7 March and the team is ready to ship the
> new billing system to all customers. Should we wait?

This email and any attachments are confidential and intended solely for the named recipient.
`

func mailOf(contentType, encoding, body string) string {
	return "From: Ann Lee <ann@example.com>\r\nContent-Type: " + contentType + "\r\nContent-Transfer-Encoding: " + encoding + "\r\n\r\n" + body
}

func multipartOf(kind, boundary string, parts ...string) string {
	return mailOf("multipart/"+kind+"; boundary="+boundary, "7bit",
		"Preamble\r\n--"+boundary+"\r\n"+strings.Join(parts, "\r\n--"+boundary+"\r\n")+"\r\n--"+boundary+"--\r\n")
}

const bobsHeader = "From: Bob Ray <bob@example.com>\nSent: 3 March 2025 09:00\nTo: Ann\nSubject: Lease\n\n"

const decision = "Bob, we have decided to move the release to 17 March. Please tell support today."

// ownWords has mails, and their own runs with a bar between them.
var ownWords = map[string][2]string{
	"reply":               {releaseMail, decision},
	"crlf":                {byteOrderMark + strings.ReplaceAll(releaseMail, "\n", "\r\n"), decision},
	"mailbox":             {"From ann Tue Mar  4 10:02:11 2025\n" + releaseMail, decision},
	"pasted":              {"Bob, we" + strings.SplitN(releaseMail, "Bob, we", 2)[1], decision},
	"no header after all": {"Update: it works.\n\nMore soon.", "Update: it works.|More soon."},
	"interleaved": {
		"Hi Bob,\n\nAm 3. März 2025 um 09:00 schrieb Bob Ray <\nbob@example.com>:\n> When?\nOn Friday.\n> Where?\n\nIn Leeds.\n-- \nAnn likes tea.",
		"On Friday.|In Leeds.",
	},
	"outlook": {
		"It is approved.\n\nKind regards,\n\nAnn\nHead of Sales\n+44 20 7946 0000\n\nPS: Bring keys.\n\nSent from my iPhone\n\n____\nFrom: Bob\nSent: Monday\nSubject: Plan\n\nPlease approve it.",
		"It is approved.|PS: Bring keys.",
	},
	"forward": {
		"See below.\n\n---------- Forwarded message ---------\nFrom: Bob\nDate: Monday\n\nThe lease ends in May.\n\n-----Original Message-----\nFrom: Cy\nSent: Sunday\n\nWhen?",
		"See below.|The lease ends in May.",
	},
	"only like a signature": {
		"Thanks,\nthat helps. As Bob wrote:\n\nThis email is confidential, so keep it.\n\nThese will come:\n\nBob Ray\nCy Young",
		"Thanks, that helps. As Bob wrote:|This email is confidential, so keep it.|These will come:|Bob Ray|Cy Young",
	},
	"quoted-printable": {mailOf("text/plain; charset=iso-8859-2", "Quoted-Printable", "We meet in =A3=F3d=BC on Fri=\r\nday, 1+1=3D2.  \r\n"), "We meet in Łódź on Friday, 1+1=2."},
	"base64":           {mailOf("text/plain; charset=shift_jis", "base64", base64.StdEncoding.EncodeToString([]byte("\x93\xfa\x96\x7b is far."))+"\r\n"), "日本 is far."},
	"8 bits":           {mailOf("text/plain; charset=koi8-r", "8bit", "\xe4\xc1."), "Да."},
	"saved anew":       {mailOf("text/plain; charset=iso-8859-1", "8bit", "Schön."), "Schön."},
	"flowed":           {mailOf("text/plain; format=flowed; delsp=yes", "7bit", "Go  \r\nTo Lee \r\nds.\r\n> Why  \r\n> not?\r\n"), "Go To Leeds."},
	"html": {
		mailOf("text/html", "7bit", `<div>Hello Bob,<br>It is <b>done</b>.<br><br>Best,<br>Ann</div><div class=gmail_quote>Bob wrote:<blockquote><p>Is it?</blockquote></div>`),
		"It is done.",
	},
	"html from outlook": {mailOf("text/html", "7bit", `<p>It is done.<p>Ann Lee<p>Sales<hr><b>From:</b> Bob<br><b>Sent:</b> Monday, 3 March 2025 09:00<p>Is it?`), "It is done."},
	"multipart": {
		multipartOf("mixed", "outer",
			multipartOf("alternative", "inner", mailOf("text/plain", "7bit", "text"), mailOf("text/html", "7bit", "<p>rich")),
			"Content-Disposition: attachment\r\n\r\nA log.", mailOf("image/png", "base64", "!"), "\r\nAnd more."),
		"text|And more.",
	},
	"enclosed": {mailOf("message/rfc822", "7bit", mailOf("text", "7bit", "It is done.\n\n-Bob")), "It is done."},
	"encoded subject of a forward": {
		"From: a@example.org\nSubject: =?iso-8859-1?Q?WG=3A_Gr=FC=DFe?=\n\nSee below.\n\n" + bobsHeader + "The lease ends in May.",
		"See below.|The lease ends in May.",
	},
	"comment in the type": {mailOf("text/plain; charset=iso-8859-1 (Latin)", "8bit (as is)", "Sch\xf6n."), "Schön."},
	"unknown-8bit":        {mailOf("text/plain; charset=unknown-8bit", "8bit", "It is done."), "It is done."},
	"cp932":               {mailOf("text/plain; charset=cp932", "8bit", "\x93\xfa\x96\x7b is far."), "日本 is far."},
	"iso-2022-jp":         {mailOf("text/plain; charset=ISO-2022-JP", "7bit", "\x1b$BF|K\\\x1b(B is far."), "日本 is far."},
	"utf-16be":            {mailOf("text/plain; charset=UTF-16BE", "base64", "AEQAbwBuAGUALg=="), "Done."},
	"saved in utf-16":     {"\xff\xfeD\x00o\x00n\x00e\x00.\x00", "Done."},
	"bare cr":             {strings.ReplaceAll(releaseMail, "\n", "\r"), decision},
	"long line":           {mailOf("text/plain", "quoted-printable", strings.Repeat("a", 5000)+"=2E"), strings.Repeat("a", 5000) + "."},
	"digest": {
		multipartOf("digest", "b", "\r\n"+mailOf("text/plain", "7bit", "One."), "\r\n"+mailOf("text/plain", "base64", "VHdvLg==")),
		"One.|Two.",
	},
	"underlined heading": {
		"Here is the news.\n\nRoof\n--\nThe roof will be repaired in May.\n\n--\nAnn Lee\nWe build to last.",
		"Here is the news.|Roof|The roof will be repaired in May.",
	},
	"dates": {"We close.\n\nFrom: 23 December\nTo: 2 January\n\nPay now.", "We close.|From: 23 December|To: 2 January|Pay now."},
	"journey": {
		"Booked.\n\nFrom: Leeds\nTo: York\nLeaves: 4 March 2024 10:00\n\nBe early.",
		"Booked.|From: Leeds|To: York|Leaves: 4 March 2024 10:00|Be early.",
	},
	"event": {
		"Do come.\n\n-----\nWhat: Party\nWhen: 4 March 2024 18:00\nWhere: Hall\n\nBring food.",
		"Do come.|What: Party|When: 4 March 2024 18:00 Where: Hall|Bring food.",
	},
	"empty plain part": {multipartOf("alternative", "b", "\r\n", mailOf("text/html", "7bit", "<p>rich")), "rich"},
}

// statements returns a document's own runs with a bar between them, each after its speaker.
func statements(d *Document) string {
	var own []string
	for _, run := range d.Runs {
		if run.Kind <= Cell || run.Kind == Heading {
			own = append(own, strings.TrimPrefix(run.Speaker+"> "+run.Text, "> "))
		}
	}
	return strings.Join(own, "|")
}

// checkMail checks the offsets, which are exact only if nothing was decoded.
func checkMail(t *testing.T, d *Document) {
	t.Helper()
	if !d.encoded {
		checkInvariants(t, d)
	}
	for i, run := range d.Runs {
		if start, end := d.Span(i, 0, len(run.Text)); start < run.Start || start >= end || end > run.End || run.End > len(d.Source) {
			t.Fatalf("%q: %+v spans %d to %d", d.Source, run, start, end)
		}
	}
	if got := replace(t, d, func(int) []Part { return nil }); got != d.Source {
		t.Fatalf("%q replaced by itself is %q", d.Source, got)
	}
}

func TestMail(t *testing.T) {
	for name, c := range ownWords {
		d := parse(t, c[0], Mail)
		if got := statements(d); got != c[1] || d.Warnings != nil {
			t.Errorf("%s: got %q, want %q\nwarnings %q\n%q", name, got, c[1], d.Warnings, outline(d))
		}
		checkMail(t, d)
	}
}

func TestHistoryInAnyLanguage(t *testing.T) {
	for _, introduction := range []string{
		"-----元のメッセージ-----\n差出人: Bo <bo@example.org>\n送信日時: 2024年3月4日 10:00\n宛先: Ana\n件名: 配送",
		"보낸 사람: Bo <bo@example.org>\n보낸 날짜: 2024년 3월 4일 월요일 오전 10:00\n받는 사람: Ana\n제목: 배송",
		"Kimden: Bo [mailto:bo@example.org]\nGönderildi: 4 Mart 2024 Pazartesi 10:00\nKime: Ana;\nCy\nKonu: Teslimat",
		"________________\nNadawca: Bo\nWysłano: poniedziałek, 4 marca 2024 10:00\nDo: Ana\nTemat: Delivery",
		"Lähettäjä: Bo\nLähetetty: maanantai 4. maaliskuuta 2024 10.00\nVastaanottaja: Ana\nAihe: VS: Delivery",
		"2024年3月4日(月) 10:00 Bo <bo@example.org>:",
		"2024년 3월 4일 (월) 오전 10:00, Bo <bo@example.org>님이 작성:",
		"Bo <bo@example.org>, 4 Mar 2024 Pzt, 10:00 tarihinde şunu yazdı:",
		"W dniu 4.03.2024 o 10:00, użytkownik Bo napisał:",
		"On Mon, Mar 4, 2024 at 10:00\u202fAM Bo <\nbo@example.org> wrote:",
		"Bo schrieb am 04.03.2024 um 10:00:",
	} {
		source := "From: Ana <ana@example.org>\nSubject: Re: Delivery\n\nIt is Friday now.\n\n" + introduction + "\n\nIt is Tuesday.\n"
		if got := statements(parse(t, source, Mail)); got != "It is Friday now." {
			t.Errorf("%q: the mail's own words are %q", introduction, got)
		}
		if got := statements(testkit.Must(ParseThread(t.Context(), source))); got != "Bo> It is Tuesday.|Ana> It is Friday now." {
			t.Errorf("%q: the thread is %q", introduction, got)
		}
	}
}

const (
	annAsks    = "From: Ann Lee <ann@example.com>\nDate: Mon, 4 Mar 2024 10:00:00 +0000\n\nHi both,\n\nMarch or June?\n\nAnn\n"
	bobAnswers = "From: =?utf-8?Q?B=C3=B6b?= <bob@example.com>\nDate: Mon, 4 Mar 2024 11:00:00 +0000\n\nJune.\n\n" +
		">From then on it is safe.\n\nOn Mon, 4 Mar 2024 at 10:00, Ann Lee <ann@example.com> wrote:\n> March or\n> June?\n"
	mailboxLine = "\nFrom someone@example.com Mon Mar  4 10:00:00 2024\n"
)

func TestMailbox(t *testing.T) {
	damaged := mailOf("text/plain", "x-uuencode", "a")
	d := parse(t, mailboxLine+annAsks+mailboxLine+damaged+mailboxLine+bobAnswers, Mailbox)
	const want = "Ann Lee> March or June?|Böb> June.|Böb> From then on it is safe."
	if got := statements(d); got != want || len(d.Warnings) != 1 || !strings.Contains(d.Warnings[0], "mail 2") {
		t.Errorf("got %q, with the warnings %q", got, d.Warnings)
	}
	checkMail(t, d)
	if got := statements(testkit.Must(ParseThread(t.Context(), mailboxLine+bobAnswers+mailboxLine+annAsks))); got != want {
		t.Errorf("as a thread, with the newest mail first: %q", got)
	}
}

func TestThread(t *testing.T) {
	const header = "From: Ann Lee <ann@example.com>\nContent-Type: text/"
	for _, body := range []string{
		"plain\n\nGood.\n\nAnn\n\nCy wrote:\n> In May.\n>\n> Cy\n>\n> Bob Ray <bob@example.com> writes:\n> > When?\n> >\n> > Bob\n>\n",
		"plain\n\nGood.\n\n-----Original Message-----\nFrom: Cy\nSent: Monday\n\nIn May.\n\n" + bobsHeader + "When?\n\nThanks,\nBob\n",
		`html

<div>Good.</div><div class=gmail_quote><div>On 4 Mar 2024 at 11:00, Cy &lt;cy@example.com&gt; wrote:</div><blockquote>In May.
<div class=gmail_quote>On 4 Mar 2024 at 10:00, Bob Ray wrote:<blockquote>When?</blockquote></div></blockquote></div>`,
	} {
		d := testkit.Must(ParseThread(t.Context(), header+body))
		if got := statements(d); got != "Bob Ray> When?|Cy> In May.|Ann Lee> Good." {
			t.Errorf("%q gives %q", body, got)
		}
		checkMail(t, d)
	}
}

func TestIsMail(t *testing.T) {
	for text, want := range map[string]bool{
		releaseMail: true, mailboxLine + releaseMail: true, byteOrderMark + releaseMail: true,
		"": false, "From here on it is easy.\n": false, "From: the desk of Ann\nWe close early.\n": false,
	} {
		if IsMail(text) != want {
			t.Errorf("%q: want %v", text, want)
		}
	}
}

func TestMailOffsetsAreIntoTheSource(t *testing.T) {
	for _, c := range [][3]string{
		{"reply", "17 March. Please", "17 March.\nPlease"},
		{"flowed", "Leeds", "Lee \r\nds"},
		{"multipart", "text", "text"},
		{"8 bits", "а", "\xe4\xc1."},
		{"base64", "s f", "k/qWeyBpcyBmYXIu\r\n"},
	} {
		d := parse(t, ownWords[c[0]][0], Mail)
		from := strings.Index(d.Runs[0].Text, c[1])
		if start, end := d.Span(0, from, from+len(c[1])); d.Source[start:end] != c[2] {
			t.Errorf("%s: %q spans %q, want %q", c[0], c[1], d.Source[start:end], c[2])
		}
	}
	if parse(t, ownWords["base64"][0], Mail).Replace(io.Discard, func(int) []Part { return []Part{{Text: "new"}} }) == nil {
		t.Error("plain text was written into base64")
	}
}

func TestDamageCostsOnlyItsPart(t *testing.T) {
	for _, c := range []struct{ part, cause, kept string }{
		{mailOf("text/plain; charset=klingon", "8bit", "\xf6"), "klingon", ""},
		{mailOf("text/plain", "8bit", "\xf6"), "names no charset", ""},
		{mailOf("text/plain", "x-uuencode", "a"), "x-uuencode", ""},
		{mailOf("text/plain", "base64", "a!b"), "base64", ""},
		{multipartOf("encrypted", "e", "\r\na"), "encrypted", ""},
		{mailOf("multipart/mixed", "7bit", "a"), "boundary", ""},
		{"No header here\r\n", "damaged", ""},
		{mailOf("text/plain", "base64", "SXQgaXMg\r\nZG9uZSEh\r\nList mail\r\n"), "not base64", "It is done!!|"},
		{mailOf("text/plain", "base64", "RG9uZS4=\r\nUnsubscribe\r\n"), "not base64", "Done.|"},
		{mailOf("text/plain; charset=utf-8", "8bit", "Caf\xc3"), "replaced", "Caf\uFFFD|"},
		{mailOf("multipart/mixed; boundary=c", "7bit", "--c\r\n\r\nHalf"), "cut short", "Half|"},
	} {
		d := parse(t, multipartOf("mixed", "b", "\r\nOne.", c.part, "\r\nTwo."), Mail)
		if got := statements(d); got != "One.|"+c.kept+"Two." || len(d.Warnings) != 1 || !strings.Contains(d.Warnings[0], c.cause) {
			t.Errorf("%q: got %q, with the warnings %q", c.part, got, d.Warnings)
		}
		checkMail(t, d)
		if c.kept == "" { // alone, it leaves nothing to read
			_, err := Parse(multipartOf("mixed", "b", c.part), Mail)
			testkit.WantError(t, err, c.cause)
		}
	}
	_, err := Parse(mailOf("application/pdf", "base64", ""), Mail)
	testkit.WantError(t, err, "application/pdf")
}

func TestManyPartsTakeLinearMemory(t *testing.T) {
	for _, unit := range []string{mailboxLine + annAsks, "--b\r\n\r\nIt is one of a great many parts.\r\n"} {
		allocated := func(n int) uint64 {
			source := strings.Repeat(unit, n)
			if unit[0] == '-' {
				source = mailOf("multipart/mixed; boundary=b", "7bit", source+"--b--")
			}
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			parse(t, source, Mail)
			runtime.ReadMemStats(&after)
			return after.TotalAlloc - before.TotalAlloc
		}
		if few, many := allocated(250), allocated(1000); many > 6*few {
			t.Errorf("%q: %d bytes for 250, and %d for 1000", unit, few, many)
		}
	}
}

func FuzzMail(f *testing.F) {
	for _, c := range ownWords {
		f.Add(c[0])
	}
	f.Add(mailboxLine + annAsks + mailboxLine + bobAnswers)
	f.Fuzz(func(t *testing.T, source string) {
		if d, err := Parse(source, Mail); err == nil {
			checkMail(t, d)
			checkMail(t, testkit.Must(ParseThread(t.Context(), source)))
		}
	})
}
