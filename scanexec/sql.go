package scanexec

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/parqvec/parqvec/filter"
	"github.com/parqvec/parqvec/internal/expr/colpath"
	"github.com/parqvec/parqvec/internal/expr/sqltext"
)

const (
	sqlForm = "SELECT columns FROM table [WHERE condition] [LIMIT n]"

	sqlName   = "(?:[\\pL\\pN\\pM_]+|(?:`[^`]*`)+)"
	sqlPath   = sqlName + `(?:\.` + sqlName + `)*`
	sqlColumn = `(?:\*|` + sqlPath + `)`
)

// sqlSyntax is compiled on first use, since its Unicode classes would add a millisecond to every program's start.
var sqlSyntax = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?is)^\s*SELECT\b\s*(` + sqlColumn + `(?:\s*,\s*` + sqlColumn + `)*)\s*\bFROM\b\s*(` + sqlPath + `)` +
		`(?:\s*\bWHERE\b(.*?))?(?:\s*\bLIMIT\s+(\d+))?[\s;]*$`)
})

// SQL answers SELECT columns FROM table [WHERE condition] [LIMIT n] from the
// catalog. Columns are as for [Frame.Select], and the condition and its
// parameters as for filter.Parse. Any other SQL is an error. Outside quotes, a
// comment, a no-break space, a byte order mark and their like count as spaces.
func (s *Session) SQL(text string, params ...any) (*Frame, error) {
	text = sqltext.PlainSpaces(text)
	m := sqlSyntax().FindStringSubmatchIndex(text)
	if m == nil {
		return nil, fmt.Errorf("unsupported SQL %.80q: the only form is %s, with plain names for columns", text, sqlForm)
	}
	columns, tableName, whereAt, limitAt := text[m[2]:m[3]], text[m[4]:m[5]], m[6], m[8]
	frame, err := s.Table(tableName)
	if err != nil {
		return nil, err
	}
	if whereAt >= 0 {
		// The padding makes an error's position count from the start of the statement.
		where, err := filter.Parse(strings.Repeat(" ", utf8.RuneCountInString(text[:whereAt]))+text[whereAt:m[7]], params...)
		if err != nil {
			return nil, fmt.Errorf("%w; the only form of SQL is %s", err, sqlForm)
		}
		if frame, err = frame.Where(where); err != nil {
			return nil, err
		}
	} else if len(params) > 0 {
		return nil, fmt.Errorf("wrong number of parameters: the text has 0, but %d were given", len(params))
	}
	if limitAt >= 0 {
		limit, _ := strconv.ParseInt(text[limitAt:m[9]], 10, 64) // too large a number becomes the largest
		if frame, err = frame.Limit(limit); err != nil {
			return nil, err
		}
	}
	return frame.Select(colpath.SplitList(columns)...)
}
