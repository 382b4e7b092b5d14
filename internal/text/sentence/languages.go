package sentence

// lists holds abbreviations by kind, without their last dot or any space. An entry
// in small letters also matches with capitals.
type lists map[abbreviation]string

// english applies to every language, since it turns up in all of them.
var english = lists{
	prefixed: `mr mrs ms mx messrs mme mlle dr drs prof rev fr hon pres gov govs sen sens rep reps gen lt col maj
		capt sgt cpl pvt pfc spc cmdr adm brig supt det insp atty amb mt e.g i.e cf viz vs`,
	numbered: `no nos nr fig figs eq eqs eqn tab sec sect ch chap vol vols pp art para ref refs op ca approx est ext tel
		jan feb mar apr jun jul aug sep sept oct nov dec`,
	ambiguous: `etc al inc corp co ltd llc plc bros dept univ assn jr sr esq st ste ft ave blvd rd ph.d lb lbs oz mfg
		ala ariz calif colo conn fla ga kan ky md mich minn neb nev okla tenn va vt wis wyo resp eds`,
}

// languages has, for each, the abbreviations that are safe in any text, and those
// that are words or names elsewhere and so need the language to be named.
var languages = []struct {
	tags        string
	shared, own lists
}{
	{tags: "en"},
	{"de", lists{
		prefixed: `z.b bzw d.h vgl sog ggf evtl inkl exkl zzgl bzgl bspw insb insbes Hr Hrn Frl Dipl z.t v.a i.d.r
			z.hd ehem stellv geb gebr Hl Hrsg engl frz griech österr kath`,
		numbered: `abs abb bd kap anm ziff aufl jg rn jän febr okt dez max`,
		ambiguous: `usw u.a u.ä o.ä u.v.m Mio Mrd tsd std jh jhd jhdt Chr Str e.v abt bhf pkt stk gest verh allg
			eigtl einschl entspr urspr zw röm`,
	}, lists{prefixed: `Mag Ing dt hl med phil jur rer nat lat ital span russ ev gem lt Fa ca`, ambiguous: `Mill Mo Di Mi Do Sa`}},
	{"fr", lists{
		prefixed:  `MM mmes mlles Mgr Pr av p.ex éd coll`,
		numbered:  `env janv févr avr juil déc tél réf`,
		ambiguous: `boul cie hab suiv ibid`,
	}, lists{prefixed: `Me bd apr env`, ambiguous: `sq pl ex`}},
	{"es ca gl", lists{
		prefixed:  `sra sres sras srta dra dña gral avda lcdo lcda excmo excma ilmo ilma tte cnel pdte sto Sta Lic EE p.ej`,
		numbered:  `núm pág págs aprox tfno dcha izq dic`,
		ambiguous: `ud uds vd vds cía dpto depto ee.uu`,
	}, lists{prefixed: `sr ing arq mons ej`, numbered: `cap ene abr ago`}},
	{"pt", lists{
		prefixed:  `srs profa exmo exma engª arq p.ex`,
		numbered:  `séc fev`,
		ambiguous: `ltda lda`,
	}, lists{prefixed: `sr sra dra eng av sta sto dep`, numbered: `cap pág págs núm abr ago set out dez aprox`}},
	{"it", lists{
		prefixed:  `Sig sigg sig.ra sig.na dott dott.ssa prof.ssa avv geom egr spett p.es cfr`,
		numbered:  `pag pagg artt sez`,
		ambiguous: `ecc`,
	}, lists{prefixed: `sig ing arch rag on mons gent es`, numbered: `cap`}},
	{"nl", lists{
		prefixed:  `dhr mevr bijv o.a d.w.z i.p.v t.o.v m.b.t o.m a.u.b zgn incl excl`,
		numbered:  `blz mrt`,
		ambiguous: `enz mln mld`,
	}, lists{prefixed: `mw ir ing bv ds ong`}},
	{"pl", lists{
		prefixed:  `ul tzn tzw tj m.in inż płk św woj wg`,
		numbered:  `godz poz ust`,
		ambiguous: `itd itp tys`,
	}, lists{prefixed: `np ks ds im al pl os mgr hab doc ok por zob`, numbered: `str`, dated: `r w`}},
	{"cs sk", lists{
		prefixed:  `např napr tzv popř MUDr JUDr PhDr RNDr Bc sv`,
		numbered:  `č odst písm`,
		ambiguous: `atd apod`,
	}, lists{prefixed: `mj nám ing mgr doc ul tj tzn resp`, numbered: `str`}},
	{"sv da no nb nn", lists{
		prefixed:  `t.ex bl.a f.eks dvs fr.o.m t.o.m jfr hhv iflg`,
		numbered:  `kl`,
		ambiguous: `osv m.fl`,
	}, lists{prefixed: `pga jf hr ca evt inkl`}},
	{"fi", lists{ambiguous: `jne yms`}, lists{prefixed: `esim mm ns ks vrt`}},
	{"hu", lists{prefixed: `ún ifj özv`, ambiguous: `stb kft zrt`}, lists{prefixed: `pl kb id ill`}},
	{"ro", lists{prefixed: `dnul`}, lists{prefixed: `dl dna str bd ing jud`}},
	{"tr", lists{prefixed: `doç yrd örn`}, lists{prefixed: `sn av`, ambiguous: `vb cad sok mah`}},
	{"el", lists{prefixed: `κ π.χ δηλ βλ αγ`, numbered: `σελ αρ`, ambiguous: `κ.λπ κλπ εκατ δισ`}, nil},
	{"ru uk be bg", lists{
		prefixed: `проф акад доц ул вул просп пл наб св т.е т.к т.н т.ч напр англ франц фр лат греч итал исп
			укр рус букв тов гр оз ср зам зав канд докт`,
		numbered:  `д кв корп стр рис табл гл ст ок вып тел янв февр апр авг сент окт нояб дек`,
		ambiguous: `нем им ім см пос дер пер ген ред род ум изд тыс тис млн млрд трлн обл`,
		trailing:  `руб грн долл коп чел шт экз др пр т.д т.п н.э`,
		dated:     `г гг в вв р рр`,
	}, nil},
}

// dottedOrdinals are the languages that write "3." for "third", but for German, which has the two lists below.
var dottedOrdinals = wordSet("bs cs da et fi hr hu is lv nb nn no pl sk sl sr tr")

// A number with a dot is an ordinal after a German article, or before a month or a word that is often counted.
var (
	beforeOrdinals = wordSet(`am ans aufs beim das dem den der des die dieser diesem diesen ein eine einem einen einer eines
		ihr ihre ihrem ihren ihrer ihres im ins jede jedem jeden jeder jedes mein meine meinem meinen meiner sein seine
		seinem seinen seiner seines unser unsere unserem unseren unserer vom zum zur dessen deren`)
	afterOrdinals = wordSet(`januar jänner februar märz april mai juni juli august september oktober november dezember
		jan feb febr apr aug sep sept okt nov dez jahrhundert jahrhunderts jahrtausend jahrtausends jh jhd jahrestag
		geburtstag lebensjahr weltkrieg weltkriegs weltkrieges bundesliga liga spieltag minute platz rang klasse auflage
		etage stock quartal halbjahr runde fc`)
)

// lettered are nouns that a single letter follows, which is then no initial: "vitamin C."
var lettered = wordSet(`annex appendix block building category class column exhibit factor figure gate grade group hepatitis
	letter level option part phase plan platform point row section series side size stage step table terminal type version
	vitamin vitamina vitamine wing zone Gruppe Klasse Plan Typ Vitamin`)

// openers are words that often begin a sentence and seldom continue a name.
var openers = wordSet(`a according after also although an and another as at because before both but by despite during each
	even everybody everyone everything for from he her here his how however i if in instead it its later many meanwhile more
	most mr mrs ms my no nobody nothing now on once one our please she since so some someone still such that the their then
	there these they this those though thus to today we what when where which while who why with yet you

	aber allerdings als am auch auf außerdem bei bereits bis da dabei daher damit danach dann das dazu dem den denn der
	deshalb die dies diese dieser dieses doch dort durch ein eine einer er es für heute hier ich ihr ihre im jedoch leider man mit
	nach nun nur seine seit sie trotz um und viele vor während warum wenn wer wie wir zudem

	après au aujourd avec ce cela celle celui cependant ces cette comme dans depuis elle elles en enfin il ils je la le les
	lors mais nous par pendant pour puis quand selon ses si sur un une vous
	además aunque como cuando desde después durante el él ella ellos entre esta está este esto las los para pero por según
	sin también una yo anche dopo gli inoltre questa questo ela ele isso mas não os um uma
	daarna dat deze dit een het hij ik maar wij zij ale jest nie

	а без в во вот все для до его её если за затем здесь и из их к как когда кроме мы на но о об однако он она они оно от
	по после при с также там так тогда у что эта эти это этот я`)

// identifiers are openers that also follow a dot in code: "time.Now".
var identifiers = wordSet(`a after an and as at before by each el er es for from if im in man more no now on once one
	par si since so then to um un when where while with`)

// particles may begin a surname, or stand in a name without a capital.
var particles = wordSet("al bin da de del der di du el la las le los of van von")
