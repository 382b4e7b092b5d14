package repocheck

import (
	"flag"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/plumb/plumb/internal/testkit"
)

var adapters = flag.Bool("adapters", false, "compile the modules of adapter/, and check what the manual says of them")

// adapterPage is the page on the adapters, and usesAdapter matches code that needs one.
const adapterPage = "docs/runtimes.md"

var usesAdapter = regexp.MustCompile(`\b(llamacpp|onnx)\.[A-Z]`)

// A library is the compiled working tree.
type library struct {
	files    *token.FileSet
	importer types.Importer
	known    map[string]string // the import paths that a snippet may leave out, by package name
	public   []*types.Package
	internal []*types.Package
}

func loadLibrary(t *testing.T) *library {
	t.Helper()
	packages := listPackages(t, root, append([]string{"-export", "-deps", "./..."}, standardImports...)...)
	if *adapters {
		for _, goMod := range testkit.Must(filepath.Glob(filepath.Join(root, "adapter", "*", "go.mod"))) {
			packages = append(packages, listPackages(t, filepath.Dir(goMod), "-export", "-deps", ".")...)
		}
	}
	exports := map[string]string{}
	for _, p := range packages {
		exports[p.ImportPath] = p.Export
	}
	l := &library{files: token.NewFileSet(), known: knownImports(packages)}
	l.importer = importer.ForCompiler(l.files, "gc", func(path string) (io.ReadCloser, error) {
		return os.Open(exports[path])
	})
	for path := range exports {
		folder, ours := folderOf(path)
		switch {
		case ours && isPublic(folder):
			l.public = append(l.public, testkit.Must(l.importer.Import(path)))
		case ours && exports[path] != "":
			l.internal = append(l.internal, testkit.Must(l.importer.Import(path)))
		}
	}
	return l
}

// An index holds packages, what they declare, and the fields and methods of their types, each under its own name.
type index map[string][]types.Object

func indexOf(packages []*types.Package) index {
	x := index{}
	for _, p := range packages {
		name := types.NewPkgName(token.NoPos, nil, p.Name(), p)
		x[p.Name()] = append(x[p.Name()], name)
		for _, declared := range membersOf(name) {
			x[declared.Name()] = append(x[declared.Name()], declared)
			for _, member := range membersOf(declared) {
				x[member.Name()] = append(x[member.Name()], member)
			}
		}
	}
	return x
}

// membersOf returns the exported names that can follow an object's name and a dot.
func membersOf(object types.Object) []types.Object {
	var members []types.Object
	if name, ok := object.(*types.PkgName); ok {
		scope := name.Imported().Scope()
		for _, declared := range scope.Names() {
			members = append(members, scope.Lookup(declared))
		}
	} else {
		members = fieldsAndMethods(object.Type())
	}
	return slices.DeleteFunc(members, func(member types.Object) bool { return !member.Exported() })
}

func fieldsAndMethods(t types.Type) []types.Object {
	if container, ok := t.(interface{ Elem() types.Type }); ok { // a pointer, slice or map
		t = container.Elem()
	}
	var members []types.Object
	for _, receiver := range []types.Type{t, types.NewPointer(t)} {
		for method := range types.NewMethodSet(receiver).Methods() {
			members = append(members, method.Obj())
		}
	}
	if structure, ok := t.Underlying().(*types.Struct); ok {
		for field := range structure.Fields() {
			members = append(members, field)
			if field.Embedded() {
				members = append(members, fieldsAndMethods(field.Type())...)
			}
		}
	}
	return members
}

// missing returns the first part of a dotted name that does not exist, or "".
func (x index) missing(parts []string) string {
	candidates := x[parts[0]]
	if len(candidates) == 0 {
		return parts[0]
	}
	for _, part := range parts[1:] {
		var members []types.Object
		for _, candidate := range candidates {
			members = append(members, membersOf(candidate)...)
		}
		candidates = slices.DeleteFunc(members, func(member types.Object) bool { return member.Name() != part })
		if len(candidates) == 0 {
			return part
		}
	}
	return ""
}

const exported = `[A-Z]\w*`

var (
	// qualifiedName matches beam.Options.Width, anywhere in a span.
	qualifiedName = regexp.MustCompile(`\b[a-z]\w*(\.` + exported + `)+`)
	// bareName matches a span that is Options.Width, Width, Width(4) or Width: 4. It leaves out words in capitals.
	bareName = regexp.MustCompile(`^([A-Z]+[a-z]\w*(?:\.` + exported + `)*)(?:$|[({[]|: )`)
	// literalKey matches the field in beam.Options{Width: 4}.
	literalKey = regexp.MustCompile(`(?:\{|, )(` + exported + `): `)
)

// namesIn returns the Go names of ours that a span shows.
func (x index) namesIn(span string) []string {
	var names []string
	for _, name := range qualifiedName.FindAllString(span, -1) {
		qualifier, _, _ := strings.Cut(name, ".")
		if len(x[qualifier]) > 0 { // and so not a variable, or another module's package
			names = append(names, name)
		}
	}
	for _, p := range slices.Concat(passages(bareName, span), passages(literalKey, span)) {
		names = append(names, p.text)
	}
	return names
}

// nameFaults looks up the Go names that a page has in back quotes.
func (l *library) nameFaults(page, text string) []fault {
	if page == adapterPage && !*adapters {
		return nil
	}
	packages := l.public
	if page == contributing {
		packages = slices.Concat(l.public, l.internal)
	}
	x := indexOf(packages)

	// A page may also speak of what its own snippets declare.
	var snippetWords []string
	for _, s := range snippetsOf(page, text) {
		snippetWords = append(snippetWords, word.FindAllString(s.code, -1)...)
	}

	var faults []fault
	for _, span := range passages(code, text) {
		for _, name := range x.namesIn(span.text) {
			missing := x.missing(strings.Split(name, "."))
			if missing != "" && !slices.Contains(snippetWords, name) {
				faults = append(faults, fault{span.line, missing, "there is no Go name " + name})
			}
		}
	}
	return faults
}

// word matches a Go name or a flag.
var word = regexp.MustCompile(`\B-[a-z][\w-]*|\w+`)
