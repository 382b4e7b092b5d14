package document

import (
	"encoding/base64"
	"io"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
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
	"html from outlook": {mailOf("text/html", "7bit", `<p>It is done.<p>Ann Lee<p>Sales<hr><b>From:</b> Bob<br><b>Sent:</b> Monday<p>Is it?`), "It is done."},
	"multipart": {
		multipartOf("mixed", "outer",
			multipartOf("alternative", "inner", mailOf("text/plain", "7bit", "text"), mailOf("text/html", "7bit", "<p>rich")),
			"Content-Disposition: attachment\r\n\r\nA log.", mailOf("image/png", "base64", "!"), "\r\nAnd more."),
		"text|And more.",
	},
	"enclosed":         {mailOf("message/rfc822", "7bit", mailOf("text", "7bit", "It is done.\n\n-Bob")), "It is done."},
	"empty plain part": {multipartOf("alternative", "b", "\r\n", mailOf("text/html", "7bit", "<p>rich")), "rich"},
}

func TestMail(t *testing.T) {
	for name, c := range ownWords {
		d := parse(t, c[0], Mail)
		var own []string
		for _, run := range d.Runs {
			if run.Kind <= Cell {
				own = append(own, run.Text)
			}
		}
		if diff := cmp.Diff(strings.Split(c[1], "|"), own); diff != "" {
			t.Errorf("%s (-want +got):\n%s%q", name, diff, outline(d))
		}
		checkInvariants(t, d)
	}
}

func TestMailOffsetsAreIntoTheSource(t *testing.T) {
	for _, c := range [][3]string{
		{"reply", "17 March. Please", "17 March.\nPlease"},
		{"quoted-printable", "ódź on Friday", "=F3d=BC on Fri=\r\nday"},
		{"base64", "s f", "cyBm"},
		{"8 bits", "а", "\xc1"},
		{"flowed", "Leeds", "Lee \r\nds"},
	} {
		d := parse(t, ownWords[c[0]][0], Mail)
		from := strings.Index(d.Runs[0].Text, c[1])
		if start, end := d.Span(0, from, from+len(c[1])); d.Source[start:end] != c[2] {
			t.Errorf("%s: %q spans %q, want %q", c[0], c[1], d.Source[start:end], c[2])
		}
	}
	source := ownWords["multipart"][0]
	if got, want := parse(t, source, Mail).Runs[0].Start, strings.Index(source, "\ntext\r")+1; got != want {
		t.Errorf("the first part is at %d, want %d", got, want)
	}
}

func TestMailErrorsNameTheCause(t *testing.T) {
	whole := ownWords["multipart"][0]
	for cause, source := range map[string]string{
		"klingon":         mailOf("text/plain; charset=klingon", "7bit", "a"),
		"x-uuencode":      mailOf("text/plain", "x-uuencode", "a"),
		"base64":          mailOf("text/plain", "base64", "a!b"),
		"application/pdf": mailOf("application/pdf", "base64", ""),
		"encrypted":       multipartOf("encrypted", "b", "\r\na"),
		"cut short":       whole[:len(whole)-20],
	} {
		if _, err := Parse(source, Mail); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want an error about %s", err, cause)
		}
	}
	if parse(t, ownWords["base64"][0], Mail).Replace(io.Discard, func(int) []Part { return []Part{{Text: "new"}} }) == nil {
		t.Error("plain text was written into base64")
	}
}

func FuzzMail(f *testing.F) {
	for _, c := range ownWords {
		f.Add(c[0])
	}
	f.Fuzz(func(t *testing.T, source string) {
		if d, err := Parse(source, Mail); err == nil {
			checkInvariants(t, d)
		}
	})
}
