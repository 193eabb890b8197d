package scanexec

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/parqvec/parqvec/internal/base/limit"
	"github.com/parqvec/parqvec/internal/scan/parallel"
	"github.com/parqvec/parqvec/reader"
)

// The settings have Spark's names, where it has them.
const (
	wholeStageKey        = "spark.sql.codegen.wholeStage"
	maxFieldsKey         = "spark.sql.codegen.maxFields"
	vectorizedKey        = "spark.sql.parquet.enableVectorizedReader"
	nestedVectorizedKey  = "spark.sql.parquet.enableNestedColumnVectorizedReader"
	batchSizeKey         = "spark.sql.parquet.columnarReaderBatchSize"
	mergeSchemaKey       = "spark.sql.parquet.mergeSchema"
	binaryAsStringKey    = "spark.sql.parquet.binaryAsString"
	fieldIDsKey          = "spark.sql.parquet.fieldId.read.enabled"
	dateTimeRebaseKey    = "spark.sql.parquet.datetimeRebaseModeInRead"
	int96RebaseKey       = "spark.sql.parquet.int96RebaseModeInRead"
	ignoreCorruptKey     = "spark.sql.files.ignoreCorruptFiles"
	ignoreMissingKey     = "spark.sql.files.ignoreMissingFiles"
	maxPartitionBytesKey = "spark.sql.files.maxPartitionBytes"
	openCostKey          = "spark.sql.files.openCostInBytes"
	minPartitionsKey     = "spark.sql.files.minPartitionNum"
	defaultSizeKey       = "spark.sql.defaultSizeInBytes"
	compressionFactorKey = "spark.sql.sources.fileCompressionFactor"

	threadsKey     = "parqvec.threads"
	footerCacheKey = "parqvec.footerCacheBytes"

	sourceSettingsPrefix = "spark.datasource."
)

type knownSetting struct {
	fallback string
	check    func(string) error
}

var knownSettings = withLowerKeys(map[string]knownSetting{
	wholeStageKey:        {"true", checker(parseFlag)},
	maxFieldsKey:         {"100", checker(limit.ParseAmount)},
	vectorizedKey:        {"true", checker(parseFlag)},
	nestedVectorizedKey:  {"true", checker(parseFlag)},
	batchSizeKey:         {"0", checker(limit.ParseAmount)}, // the reader's default
	mergeSchemaKey:       {"false", checker(parseFlag)},
	binaryAsStringKey:    {"false", checker(parseFlag)},
	fieldIDsKey:          {"false", checker(parseFlag)},
	dateTimeRebaseKey:    {"CORRECTED", checker(parseRebase)},
	int96RebaseKey:       {"CORRECTED", checker(parseRebase)},
	ignoreCorruptKey:     {"false", checker(parseFlag)},
	ignoreMissingKey:     {"false", checker(parseFlag)},
	maxPartitionBytesKey: {"128m", checkPositive},
	openCostKey:          {"4m", checker(limit.ParseAmount)},
	minPartitionsKey:     {"0", checker(limit.ParseAmount)}, // GOMAXPROCS
	defaultSizeKey:       {strconv.FormatInt(math.MaxInt64, 10), checker(limit.ParseAmount)},
	threadsKey:           {"0", checker(limit.ParseAmount)}, // GOMAXPROCS
	footerCacheKey:       {"64m", checker(limit.ParseAmount)},
	compressionFactorKey: {"1.0", checker(parseFactor)},
})

func withLowerKeys[T any](m map[string]T) map[string]T {
	lowered := make(map[string]T, len(m))
	for key, value := range m {
		lowered[strings.ToLower(key)] = value
	}
	return lowered
}

func checker[T any](parse func(string) (T, error)) func(string) error {
	return func(text string) error {
		_, err := parse(text)
		return err
	}
}

func checkSetting(key, value string) error {
	if strings.HasPrefix(strings.ToLower(key), sourceSettingsPrefix) {
		return nil
	}
	known, ok := knownSettings[strings.ToLower(key)]
	if !ok {
		return fmt.Errorf("unknown setting %q", key)
	}
	if err := known.check(value); err != nil {
		return fmt.Errorf("setting %s cannot be %q: %w", key, value, err)
	}
	return nil
}

// settings holds the values that were set, by their keys in lower case. They have been checked.
type settings map[string]string

func (s settings) text(key string) string {
	if value, ok := s[strings.ToLower(key)]; ok {
		return value
	}
	return knownSettings[strings.ToLower(key)].fallback
}

func (s settings) flag(key string) bool {
	value, _ := parseFlag(s.text(key))
	return value
}

func (s settings) amount(key string) int64 {
	value, _ := limit.ParseAmount(s.text(key))
	return value
}

func (s settings) threads() int {
	return parallel.Threads(int(min(s.amount(threadsKey), math.MaxInt32)))
}

func parseFlag(text string) (bool, error) {
	text = strings.ToLower(strings.TrimSpace(text))
	if text != "true" && text != "false" {
		return false, errors.New("want true or false")
	}
	return text == "true", nil
}

func checkPositive(text string) error {
	n, err := limit.ParseAmount(text)
	if err == nil && n == 0 {
		return errors.New("want more than 0")
	}
	return err
}

func parseFactor(text string) (float64, error) {
	factor, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	if err != nil || !(factor > 0) {
		return 0, errors.New("want a number above 0")
	}
	return factor, nil
}

var rebaseNames = map[reader.Rebase]string{
	reader.RebaseCorrected: "CORRECTED", reader.RebaseLegacy: "LEGACY", reader.RebaseException: "EXCEPTION",
}

func parseRebase(text string) (reader.Rebase, error) {
	for mode, name := range rebaseNames {
		if strings.EqualFold(strings.TrimSpace(text), name) {
			return mode, nil
		}
	}
	return 0, errors.New("want CORRECTED, LEGACY or EXCEPTION")
}
