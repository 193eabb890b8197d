package release_test

import (
	"fmt"
	"go/types"
	"regexp"
	"strings"
	"testing"

	"github.com/parqvec/parqvec/internal/testutil/release"
)

// notPromised matches names that are exported only because another package of this module needs them.
var notPromised = regexp.MustCompile(`^decode: .*DeltaBytes\W+(CheckSize|Grow|Continue)`)

func TestAPI(t *testing.T) {
	var features []string
	imports := newImporter()
	for folder, p := range ownPackages(t) {
		if p.Name == "main" || p.Export == "" || strings.Contains(folder, "internal/") || folder == "decode/asm" {
			continue
		}
		s := surface{pkg: must(imports.Import(p.ImportPath))}
		for _, name := range s.pkg.Scope().Names() {
			if object := s.pkg.Scope().Lookup(name); object.Exported() {
				s.addObject(object)
			}
		}
		for _, line := range s.lines {
			if strings.Contains(line, "internal/") {
				t.Errorf("%s: %s would freeze an internal type", folder, line)
			}
			if feature := folder + ": " + line; !notPromised.MatchString(feature) {
				features = append(features, feature)
			}
		}
	}
	release.Keep(t, root+"/api/go.txt", features)
}

// A surface has a line for each thing in a package that a program can depend on.
type surface struct {
	pkg   *types.Package
	lines []string
}

func (s *surface) add(format string, args ...any) {
	s.lines = append(s.lines, fmt.Sprintf(format, args...))
}

func (s *surface) addObject(object types.Object) {
	switch o := object.(type) {
	case *types.Const:
		s.add("const %s %s = %v", o.Name(), s.text(o.Type()), o.Val())
	case *types.Var:
		s.add("var %s %s", o.Name(), s.text(o.Type()))
	case *types.Func:
		s.add("func %s%s%s", o.Name(), s.constraints(o.Signature().TypeParams()), s.signature(o.Signature()))
	case *types.TypeName:
		s.addType(o.Name(), o.Type().(*types.Named))
	}
}

func (s *surface) addType(name string, t *types.Named) {
	if fields, ok := t.Underlying().(*types.Struct); ok {
		s.add("type %s%s struct", name, s.constraints(t.TypeParams()))
		for field := range fields.Fields() {
			if field.Exported() {
				s.add("field %s.%s %s", name, field.Name(), s.text(field.Type()))
			}
		}
	} else {
		s.add("type %s%s %s", name, s.constraints(t.TypeParams()), s.text(t.Underlying()))
	}
	for method := range types.NewMethodSet(types.NewPointer(t)).Methods() {
		f, receiver := method.Obj().(*types.Func), "*"+name
		if types.NewMethodSet(t).Lookup(s.pkg, f.Name()) != nil {
			receiver = name
		}
		if f.Exported() {
			s.add("method (%s) %s%s", receiver, f.Name(), s.signature(f.Signature()))
		}
	}
}

func (s *surface) constraints(params *types.TypeParamList) (text string) {
	for param := range params.TypeParams() {
		text += fmt.Sprintf("[%s %s]", param, s.text(param.Constraint()))
	}
	return text
}

// signature leaves out the names of parameters, which no program depends on.
func (s *surface) signature(f *types.Signature) string {
	unnamed := func(tuple *types.Tuple) *types.Tuple {
		var vars []*types.Var
		for v := range tuple.Variables() {
			vars = append(vars, types.NewParam(0, nil, "", v.Type()))
		}
		return types.NewTuple(vars...)
	}
	return strings.TrimPrefix(s.text(types.NewSignatureType(nil, nil, nil, unnamed(f.Params()), unnamed(f.Results()), f.Variadic())), "func")
}

func (s *surface) text(t types.Type) string {
	return types.TypeString(t, func(other *types.Package) string {
		if other == s.pkg {
			return ""
		}
		return strings.TrimPrefix(other.Path(), module)
	})
}
