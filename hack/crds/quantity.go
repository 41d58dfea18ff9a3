package main

import (
	"fmt"
	"strings"
)

// quantityPattern bounds the exponent, since parsing 1e-999999999 would hang whoever reads it.
const quantityPattern = `^[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]{1,2})?$`

func boundExponent(s *schema) {
	if s.XIntOrString && strings.Contains(s.Pattern, "[KMGTPE]i") {
		s.Pattern = quantityPattern
		s.MaxLength = new(int64(64))
	}
}

// boundSize lets a volume grow but not shrink.
func boundSize(size *schema) {
	size.XValidations = append(size.XValidations, rule{
		Rule:    fmt.Sprintf("%s && sign(%[2]s) > 0 && %[2]s.compareTo(quantity('1Pi')) <= 0", parses("self"), quantity("self")),
		Message: "must be above zero and at most 1Pi, written like 10Gi",
	})
	forbidShrinking(size)
}

func forbidShrinking(size *schema) {
	size.XValidations = append(size.XValidations, rule{
		Rule:    atMost("oldSelf", "self"),
		Message: "a volume cannot shrink: keep the size, or raise it",
	})
}

// boundRequests refuses now what the API server would refuse of each pod later.
func boundRequests(resources *schema) {
	for _, name := range []string{"cpu", "memory"} {
		request, limit := entry("requests", name), entry("limits", name)
		resources.XValidations = append(resources.XValidations, notNegative("requests", name), notNegative("limits", name), rule{
			Rule:      fmt.Sprintf("%s || %s || %s", lacks("requests", name), lacks("limits", name), atMost(request, limit)),
			FieldPath: ".requests." + name,
			Message:   "is above the limit: lower the request, or raise the limit",
		})
	}
}

func notNegative(list, name string) rule {
	value := entry(list, name)
	return rule{
		Rule:      fmt.Sprintf("%s || %s && sign(%s) >= 0", lacks(list, name), parses(value), quantity(value)),
		FieldPath: "." + list + "." + name,
		Message:   "must be zero or more, written like 512Mi for memory or 500m for cpu",
	}
}

// entry indexes the map, since the cost estimate loses track of sizes at a dot.
func entry(list, name string) string { return fmt.Sprintf("self.%s['%s']", list, name) }

func lacks(list, name string) string {
	return fmt.Sprintf("!has(self.%s) || !has(self.%[1]s.%s)", list, name)
}

// atMost passes a value that does not parse, which another rule reports.
func atMost(a, b string) string {
	return fmt.Sprintf("!%s || !%s || %s.compareTo(%s) <= 0", parses(a), parses(b), quantity(a), quantity(b))
}

// parses checks the exponent again, because rules run even after a pattern has failed.
func parses(value string) string {
	return fmt.Sprintf("(type(%s) == int || !%[1]s.matches('[eE].?[0-9]{3}') && isQuantity(%[1]s))", value)
}

// quantity avoids string(), whose result the cost estimate takes to be endless.
func quantity(value string) string {
	return fmt.Sprintf("(type(%s) == int ? quantity('0').add(int(%[1]s)) : quantity(%[1]s))", value)
}
