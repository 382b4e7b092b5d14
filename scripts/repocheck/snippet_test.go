package repocheck

import (
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
)

// A snippet is a go block of the manual.
type snippet struct {
	page         string
	line         int    // of its first line of code
	given        string // parameters that it may use
	code         string
	declarations []snippet // the page's earlier blocks of declarations
}

var goBlock = regexp.MustCompile("(?ms)^(?: *<!-- given: ([^\n]*?) -->\n+)? *```go\n(.*?)^ *```$")

func snippetsOf(page, text string) []snippet {
	var snippets, declarations []snippet
	for _, at := range goBlock.FindAllStringSubmatchIndex(text, -1) {
		s := snippet{
			page:         page,
			line:         1 + strings.Count(text[:at[4]], "\n"),
			code:         text[at[4]:at[5]],
			declarations: slices.Clone(declarations),
		}
		if at[2] >= 0 {
			s.given = text[at[2]:at[3]]
		}
		if s.isDeclarations() {
			declarations = append(declarations, s)
		}
		snippets = append(snippets, s)
	}
	return snippets
}

func parse(source string) (*ast.File, error) {
	return parser.ParseFile(token.NewFileSet(), "", source, parser.SkipObjectResolution)
}

func (s snippet) isFile() bool {
	_, err := parse(s.code)
	return err == nil
}

func (s snippet) isDeclarations() bool {
	_, err := parse("package main\n" + s.code)
	return err == nil
}

// located returns code so that errors in it point into the page.
func (s snippet) located(code string) string {
	return fmt.Sprintf("\n//line %s:%d:1\n%s\n", s.page, s.line, code)
}

// importDeclaration matches the imports that a block shows. The program has its own.
var importDeclaration = regexp.MustCompile(`(?m)^import (".*"|\([^)]*\))`)

// program returns the snippet as a main package. Known gives import paths by package name.
func (s snippet) program(known map[string]string) (string, error) {
	if s.isFile() {
		return s.located(s.code), nil
	}
	var body, statements string
	for _, earlier := range s.declarations {
		body += earlier.located(withoutImports(earlier.code))
	}
	if s.isDeclarations() {
		body += s.located(withoutImports(s.code))
	} else {
		statements = s.located(withoutImports(s.code)) + useVariables(withoutImports(s.code))
	}
	body += "func snippet(ctx context.Context) error {{" + statements + "}\nreturn nil\n}\n"
	body += "func main() { if err := snippet(context.Background()); err != nil { panic(err) } }\n"
	body += declareGiven(append(slices.Clone(s.declarations), s))

	file, err := parser.ParseFile(token.NewFileSet(), "", "package main\n"+body, 0)
	if err != nil {
		return "", err
	}
	imports := map[string]bool{}
	for _, name := range file.Unresolved { // no types are to be had before the imports are known
		if path, ok := known[name.Name]; ok {
			imports[fmt.Sprintf("import %q\n", path)] = true
		}
	}
	return "package main\n" + strings.Join(slices.Sorted(maps.Keys(imports)), "") + body, nil
}

func withoutImports(code string) string {
	return importDeclaration.ReplaceAllStringFunc(code, func(found string) string {
		return strings.Repeat("\n", strings.Count(found, "\n"))
	})
}

// declareGiven returns a variable for each name that the snippets are given. The last type wins.
func declareGiven(snippets []snippet) string {
	declared := map[string]string{}
	for _, s := range snippets {
		source := "func(" + s.given + ")"
		signature, err := parser.ParseExpr(source)
		function, ok := signature.(*ast.FuncType)
		if err != nil || !ok {
			return s.located(source) // which fails to parse, at the snippet's place
		}
		for _, field := range function.Params.List {
			for _, name := range field.Names {
				declared[name.Name] = s.located("var " + name.Name + " " + types.ExprString(field.Type))
			}
		}
	}
	return strings.Join(slices.Sorted(maps.Values(declared)), "")
}

// useVariables returns statements that use each variable that code declares at its top level.
func useVariables(code string) (uses string) {
	file, err := parse("package main\nfunc _() {\n" + code + "\n}")
	if err != nil {
		return "" // the program's own parse reports it
	}
	use := func(name *ast.Ident) {
		if name.Name != "_" {
			uses += "_ = " + name.Name + "\n"
		}
	}
	for _, statement := range file.Decls[0].(*ast.FuncDecl).Body.List {
		switch statement := statement.(type) {
		case *ast.AssignStmt:
			for _, target := range statement.Lhs {
				if name, ok := target.(*ast.Ident); ok {
					use(name)
				}
			}
		case *ast.DeclStmt:
			for _, spec := range statement.Decl.(*ast.GenDecl).Specs {
				if variables, ok := spec.(*ast.ValueSpec); ok {
					for _, name := range variables.Names {
						use(name)
					}
				}
			}
		}
	}
	return uses
}

// standardImports are the standard packages that a snippet may use without importing them.
var standardImports = []string{
	"bufio", "bytes", "cmp", "context", "encoding/json", "errors", "fmt", "io", "iter", "log", "log/slog", "maps",
	"io/fs", "math", "math/rand/v2", "net/http", "os", "os/signal", "path/filepath", "regexp", "slices", "sort",
	"strconv", "strings", "sync", "testing", "time",
}

// knownImports returns the paths of standardImports and of the public ones among packages, by name.
func knownImports(packages []goPackage) map[string]string {
	known := map[string]string{}
	for _, importPath := range standardImports {
		known[path.Base(strings.TrimSuffix(importPath, "/v2"))] = importPath
	}
	for _, p := range packages {
		if folder, ours := folderOf(p.ImportPath); ours && isPublic(folder) {
			known[p.Name] = p.ImportPath
		}
	}
	return known
}

// typeErrors matches the type checker's messages about a name that is gone or has changed, and captures the name.
var typeErrors = regexp.MustCompile(`(\w+) undefined|(?:undefined:|unknown field|(?:call|argument) to) (?:\w+\.)*(\w+)`)

// compile returns the faults of a snippet.
func (l *library) compile(s snippet) []fault {
	source, err := s.program(l.known)
	if err != nil {
		return []fault{{line: s.line, message: err.Error()}}
	}
	file, err := parser.ParseFile(l.files, "", source, parser.SkipObjectResolution)
	if err != nil {
		return []fault{{line: s.line, message: err.Error()}}
	}
	var faults []fault
	config := types.Config{Importer: l.importer, Error: func(err error) {
		var problem types.Error
		errors.As(err, &problem)
		f := fault{line: l.files.Position(problem.Pos).Line, message: problem.Msg}
		if match := typeErrors.FindStringSubmatch(problem.Msg); match != nil {
			f.name = match[1] + match[2]
		}
		faults = append(faults, f)
	}}
	_, _ = config.Check("main", l.files, []*ast.File{file}, nil) // config.Error has seen every error
	return faults
}

// snippetFaults compiles the go blocks of a page.
func (l *library) snippetFaults(page, text string) []fault {
	var faults []fault
	snippets := snippetsOf(page, text)
	if blocks := strings.Count(text, "```go\n"); len(snippets) != blocks {
		message := fmt.Sprintf("%d go blocks are opened, but %d were understood", blocks, len(snippets))
		faults = append(faults, fault{line: 1, message: message})
	}
	for _, s := range snippets {
		if *adapters || !usesAdapter.MatchString(s.code) {
			faults = append(faults, l.compile(s)...)
		}
	}
	return faults
}
