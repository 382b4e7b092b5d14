// Package testkit holds the helpers that the tests of many packages share. Only tests import it, and it imports
// nothing of this module.
//
// A plain go test needs no data and no network. A test that needs more calls [Data] or [Published] first, and is
// skipped unless that was asked for.
//
// # The layout of PLUMB_DATA
//
// docs/papers.md says where each set comes from. All files are UTF-8. The numbers are the sizes behind the manual's
// figures.
//
// Records with "id", "article" and "highlights", a sentence a line:
//
//	cnndm/{train-1,train-2,val,test}.jsonl.gz  lower case and tokenized
//	science/scitldr-{train,val,test}.jsonl.gz  1,988, 617 and 618 of SciTLDR-A: "source", and the first "target"
//	science/scisummnet.jsonl.gz                748 papers: the body, and the abstract
//
// The same fields as raw text:
//
//	cnndm/{raw-train,raw-test-sample}.jsonl.gz
//	languages/NAME.jsonl.gz  de-klexikon 274, fr-orangesum 1,500, ru-papers 479, zh-vcsum 271,
//	                         zh-xlsum 177, es-xlsum 152, ar-xlsum 165
//
// Aligned text:
//
//	multi30k/train.{en,de}.gz
//	multi30k/{val,test_2016_flickr}.{en,de}
//	wmt/newstest2019.en-de.{src.en,ref.de}                   and so for en-cs, en-zh and newsdiscusstest2015.en-fr
//	wmt/newstest2019.en-de.ref-google-ar.de                  SacreBLEU's wmt19/google/ar
//	wmt22/generaltest2022.en-de.{ref.A,ref.B,hyp.SYSTEM}.de  and so for en-zh
//
// Others:
//
//	wmt22/official-scores.tsv                the header of the organisers' scores/automatic-scores.tsv, and its BLEU
//	                                         and chrF rows for those systems
//	rouge/pointer-gen-cov.jsonl.gz           "candidate", "reference", and under "perl" the recall, precision and F
//	                                         that ROUGE-1.5.5 -n 4 -w 1.2 -2 4 -U -m -d -z SPL prints for the pair,
//	                                         as in {"ROUGE-1": [0.5, 0.25, 0.33333]}
//	rouge/pointer-gen-cov.averages.txt       the averages of that run
//	sentences/ud-LANGUAGE-TREEBANK.jsonl.gz  "text", a paragraph of a test file, and its "sentences"
//	web/pages.jsonl.gz                       60 pages: "html", "url", and the true text as "article"
//	meetings/qmsum-val.jsonl.gz              35 meetings: "article", a turn a line, and "queries", each a "query", its
//	                                         "highlights", and the "spans" of its lines, inclusive and from 0
//	clusters/multi-news.jsonl.gz             198 events: "articles" and "highlights"
//	sites/files.jsonl.gz                     54 source files of sites: "name" and "text"
//	sites/links.jsonl.gz                     286 sentences with links: "source" and "reference"
//	schemas/schemas.jsonl.gz                 300 records: "id", "schema", and lists of "valid" and "invalid" instances
package testkit
