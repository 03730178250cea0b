package outline

import (
	"slices"
	"strings"
	"testing"

	"github.com/alecthomas/assert/v2"
)

func TestDeclares(t *testing.T) {
	for kind, lines := range map[Kind][]string{
		Function: {
			"async def name(a,", "  def self.name(a)", "func (r *Repo) name(a int) {", "func name[T any](a T) {",
			"pub(crate) async fn name<'a>(", "export default function name (a) {", "const name = async (a) => {",
			"A.prototype.name = function (a) {", "  name: function () {", "  name (a, b) {", "  async name(a: A): B {",
			"  public static <T> List<T> name(Map<A, B> a) throws E {",
			"static const char *name(int a)", "name(int a) {",
			"int Class::name(int a) const {", "fun name(a: A) = 1", "name() {", "name(struct a *b)",
		},
		Type: {
			"class name(Base):", "type name struct {", "pub struct name {", "impl<T> Trait for name<T> {",
			"module name",
			"export interface name {", "public final class name extends A {", "typedef struct name {",
		},
		Value: {
			"const name = 1", "name = 1", "#define name 1", "  private static final int name = 1;", "  name: {",
			"pub const name: usize = 1;", "var name []int",
		},
		Nothing: {
			"  name(a, b)", "  return name(a)", "  if (name(a)) {", "  a = name(b)", "  name = 1", "// def name():",
			"int name(int a);", "  } else if (a) {", "  Foo a = new name(b,",
			"  struct name *a = b;", "  name(a).then(b)",
		},
	} {
		for _, line := range lines {
			got, name := Declares(line)
			if got != kind || (name == "name") == (kind == Nothing) {
				t.Errorf("%q declares %q of kind %d, want kind %d", line, name, got, kind)
			}
		}
	}
}

func TestBlocks(t *testing.T) {
	for source, want := range map[string]struct {
		openers []int
		end     int
	}{
		"class A:\n  def f(\n    a,\n  ) -> B:\n\n    HERE\n  def g():\n    pass": {[]int{1, 0}, 6},
		"int f(void)\n{\n#if A\nout:\n\tHERE\n#endif\n}\nint g(void)":             {[]int{0}, 7},
		"def f\n  a\nrescue\n  HERE\nend\n\ndef g":                                {[]int{0}, 5},
	} {
		lines := strings.Split(source, "\n")
		above, _, _ := strings.Cut(source, "HERE")
		openers := Enclosing(lines, strings.Count(above, "\n"), 0)
		assert.Equal(t, want.openers, openers)
		assert.Equal(t, want.end, End(lines, openers[0], 100))
	}
}

func FuzzOutline(f *testing.F) {
	f.Add("class A:\n  def f():\n\n    x:\n}")
	f.Fuzz(func(t *testing.T, source string) {
		lines := strings.Split(source, "\n")
		for at, line := range lines {
			_, name := Declares(line)
			assert.Contains(t, line, name)
			end := End(lines, at, 50)
			assert.True(t, at < end && end <= len(lines))
			assert.True(t, slices.IsSortedFunc(Enclosing(lines, at, 0), func(a, b int) int { return b - a }))
		}
	})
}
