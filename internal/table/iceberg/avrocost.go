package iceberg

import (
	"errors"
	"strings"
)

// maxEmptyParts is far above the ten or so records in a manifest's schema.
const maxEmptyParts = 128

// An avroCost counts the parts of an Avro type that cost a decoder time or memory, but take no byte of a file.
type avroCost struct {
	emptyParts int
	hasBytes   bool
}

// avroCosts has the costs of named types, by their names without a namespace.
type avroCosts map[string]avroCost

// checkAvroCost refuses a schema by which a small file would take long to decode, such as
// one in which each of 40 records holds the one before it twice.
func checkAvroCost(schema any) error {
	costs := avroCosts{"null": {emptyParts: 1}}
	for _, name := range strings.Fields("boolean int long float double bytes string") {
		costs[name] = avroCost{hasBytes: true}
	}
	if costs.of(schema).emptyParts >= maxEmptyParts {
		return errors.New("its schema is recursive, names an unknown type, or has too many parts that take no bytes")
	}
	return nil
}

var unboundedCost = avroCost{emptyParts: maxEmptyParts}

func (c avroCosts) of(node any) avroCost {
	switch node := node.(type) {
	case string:
		if cost, ok := c[shortName(node)]; ok {
			return cost
		}
	case []any:
		cost := avroCost{hasBytes: true}
		for _, branch := range node {
			if branch != "null" {
				cost.emptyParts += c.of(branch).emptyParts
			}
		}
		return cost
	case map[string]any:
		return c.ofObject(node)
	}
	return unboundedCost
}

func (c avroCosts) ofObject(object map[string]any) avroCost {
	switch object["type"] {
	case "record", "error", "enum", "fixed":
		return c.define(object)
	case "map":
		return avroCost{c.of(object["values"]).emptyParts, true}
	case "array":
		if items := c.of(object["items"]); items.hasBytes {
			return items
		}
		return unboundedCost
	default:
		return c.of(object["type"])
	}
}

func (c avroCosts) define(object map[string]any) avroCost {
	name, _ := object["name"].(string)
	name = shortName(name)
	namesake, hasNamesake := c[name]
	c[name] = unboundedCost // to its own fields
	size, _ := object["size"].(float64)
	cost := avroCost{hasBytes: object["type"] == "enum" || object["type"] == "fixed" && size > 0}
	if !cost.hasBytes {
		cost.emptyParts = 1
	}
	fields, _ := object["fields"].([]any)
	for _, field := range fields {
		field, _ := field.(map[string]any)
		part := c.of(field["type"])
		cost = avroCost{min(cost.emptyParts+part.emptyParts, maxEmptyParts), cost.hasBytes || part.hasBytes}
	}
	if c[name] = cost; hasNamesake {
		c[name] = avroCost{max(cost.emptyParts, namesake.emptyParts), cost.hasBytes && namesake.hasBytes}
	}
	return cost
}

func shortName(name string) string { return name[strings.LastIndexByte(name, '.')+1:] }
