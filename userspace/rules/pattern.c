// SPDX-License-Identifier: GPL-2.0
/* Matches texts, globs, regular expressions, networks and numbers. */
#define PCRE2_CODE_UNIT_WIDTH 8
#include <math.h>
#include <pcre2.h>

#include "pattern.h"

/* A regular expression may take this many steps on one value, which is some milliseconds. */
#define REGEX_STEPS_MAX 2000000
#define REGEX_HEAP_MAX_KIB 16384
#define REGEX_MESSAGE_MAX 128

enum provcap_comparison provcap_comparison_named(const char *name)
{
	static const char *const names[] = { "",   "lt",  "eq", "lte",
					     "gt", "neq", "gte" };

	for (size_t mask = 1; mask < G_N_ELEMENTS(names); mask++) {
		if (!strcmp(name, names[mask]))
			return mask;
	}
	return 0;
}

bool provcap_compare(double left, enum provcap_comparison comparison,
		     double right)
{
	return comparison & BIT(1 + COMPARE(left, right));
}

bool provcap_parse_number(const char *text, double *number)
{
	char *end;

	*number = g_ascii_strtod(text, &end);
	return *text && !*end && isfinite(*number);
}

static char *glob_in_lower_case(const char *glob)
{
	GString *lower = g_string_new(NULL);

	while (*glob) {
		size_t size = strcspn(glob, PROVCAP_GLOB_WILDCARDS);
		g_autofree char *part = provcap_lower_case(glob, size);

		g_string_append(lower, part);
		glob += size;
		if (*glob)
			g_string_append_c(lower, *glob++);
	}
	return g_string_free(lower, FALSE);
}

/* Most globs have wildcards only at their ends, and those need no backtracking. */
void provcap_pattern_set_glob(struct provcap_pattern *pattern, const char *glob)
{
	char *text = pattern->cased ? g_strdup(glob) : glob_in_lower_case(glob);
	size_t before = strspn(text, "\xfd");
	size_t size = strcspn(text + before, PROVCAP_GLOB_WILDCARDS);
	size_t after = strspn(text + before + size, "\xfd");

	pattern->kind = PROVCAP_PATTERN_GLOB;
	if (!text[before + size + after]) {
		pattern->kind = (after ? PROVCAP_PATTERN_START : 0) |
				(before ? PROVCAP_PATTERN_END : 0);
		memmove(text, text + before, size);
		text[size] = '\0';
	}
	pattern->text = text;
	pattern->size = strlen(text);
}

bool provcap_pattern_set_regex(struct provcap_pattern *pattern,
			       const char *regex, const char *flags,
			       GError **error)
{
	u32 options = PCRE2_UTF | PCRE2_MATCH_INVALID_UTF | PCRE2_AUTO_CALLOUT |
		      (strchr(flags, 'i') ? PCRE2_CASELESS : 0) |
		      (strchr(flags, 'm') ? PCRE2_MULTILINE : 0) |
		      (strchr(flags, 's') ? PCRE2_DOTALL : 0);
	PCRE2_UCHAR message[REGEX_MESSAGE_MAX];
	PCRE2_SIZE offset;
	int code;

	pattern->kind = PROVCAP_PATTERN_REGEX;
	pattern->regex = pcre2_compile((PCRE2_SPTR)regex, PCRE2_ZERO_TERMINATED,
				       options, &code, &offset, NULL);
	if (pattern->regex)
		return true;
	pcre2_get_error_message(code, message, sizeof(message));
	return provcap_fail(error,
			    "the regular expression is wrong at byte %zu: %s",
			    offset, (char *)message);
}

void provcap_pattern_clear(void *pattern)
{
	g_free(((struct provcap_pattern *)pattern)->text);
	pcre2_code_free(((struct provcap_pattern *)pattern)->regex);
}

struct effort {
	size_t steps;
	size_t position;
};

/*
 * PCRE2's own limit starts anew at each place in the text, and does not count the characters that
 * a repeat passes over. This is called before each item of the expression, and counts both.
 */
static int count_step(pcre2_callout_block *block, void *context)
{
	struct effort *effort = context;

	effort->steps += 1 + MAX(effort->position, block->current_position) -
			 MIN(effort->position, block->current_position);
	effort->position = block->current_position;
	return effort->steps > REGEX_STEPS_MAX ? PCRE2_ERROR_CALLOUT : 0;
}

static bool matches_regex(const struct provcap_pattern *pattern,
			  const struct provcap_text_value *value,
			  struct provcap_event_values *values)
{
	pcre2_match_context *context = pcre2_match_context_create(NULL);
	pcre2_match_data *data = pcre2_match_data_create(1, NULL);
	struct effort effort = { 0 };
	int result;

	if (!context || !data)
		g_error("out of memory");
	pcre2_set_callout(context, count_step, &effort);
	pcre2_set_heap_limit(context, REGEX_HEAP_MAX_KIB);
	result = pcre2_match(pattern->regex, (PCRE2_SPTR)value->text,
			     value->size, 0, 0, data, context);
	pcre2_match_data_free(data);
	pcre2_match_context_free(context);
	values->has_given_up |= result < 0 && result != PCRE2_ERROR_NOMATCH;
	return result >= 0;
}

/* How many bytes at @text the one character or wildcard at @glob takes, or zero. */
static size_t matched_size(const char *glob, const char *text, const char *end)
{
	static const char *const dashes[] = { "-", "/", "–", "—", "―" };
	size_t size = 1;

	if (*glob == PROVCAP_GLOB_ONE) {
		while (text + size < end && (text[size] & 0xc0) == 0x80)
			size++;
		return size;
	}
	for (size_t i = 0;
	     *glob == PROVCAP_GLOB_DASH && i < G_N_ELEMENTS(dashes); i++) {
		size = strlen(dashes[i]);
		if (size <= (size_t)(end - text) &&
		    !memcmp(text, dashes[i], size))
			return size;
	}
	return *glob && *glob != PROVCAP_GLOB_DASH && *glob == *text;
}

/* Only the last "*" ever takes more, so this needs at most the product of the lengths in steps. */
static bool matches_glob(const char *glob, const char *text, const char *end)
{
	const char *after_any = NULL, *taken = NULL;

	while (text < end || *glob == PROVCAP_GLOB_ANY) {
		size_t size;

		if (*glob == PROVCAP_GLOB_ANY) {
			after_any = ++glob;
			taken = text;
		} else if ((size = matched_size(glob, text, end))) {
			glob++;
			text += size;
		} else if (after_any) {
			glob = after_any;
			taken += matched_size("\xff", taken, end);
			text = taken;
		} else {
			return false;
		}
	}
	return !*glob;
}

static inline bool matches_text(enum provcap_pattern_kind kind,
				const char *wanted, size_t wanted_size,
				const char *text, size_t size)
{
	size_t last = wanted_size - 1;

	if (wanted_size > size ||
	    (kind == PROVCAP_PATTERN_EQUAL && wanted_size != size))
		return false;
	if (!wanted_size)
		return true;
	if (kind == PROVCAP_PATTERN_WITHIN)
		return memmem(text, size, wanted, wanted_size);
	if (kind == PROVCAP_PATTERN_END)
		text += size - wanted_size;
	return text[last] == wanted[last] && !memcmp(text, wanted, wanted_size);
}

static bool matches_other(const struct provcap_pattern *pattern,
			  const char *text, size_t size,
			  struct provcap_event_values *values)
{
	const struct provcap_field_values *other =
		provcap_values_get(values, pattern->other);

	for (guint i = 0; i < other->count; i++) {
		const struct provcap_text_value *wanted = &other->at[i];

		if (matches_text(pattern->kind,
				 pattern->cased ? wanted->text : wanted->lower,
				 pattern->cased ? wanted->size :
						  wanted->lower_size,
				 text, size))
			return true;
	}
	return false;
}

static bool matches_quantity(const struct provcap_pattern *pattern,
			     const struct provcap_text_value *value)
{
	g_autofree char *text = g_strndup(value->text, value->size);
	g_autoptr(GDateTime) time = NULL;
	struct provcap_network host;
	double number;

	if (pattern->kind == PROVCAP_PATTERN_NETWORK)
		return provcap_network_parse(&host, text) &&
		       provcap_network_has(&pattern->network, &host.address);
	if (pattern->time_part) {
		time = g_date_time_new_from_iso8601(text, NULL);
		g_free(text);
		text = time ? g_date_time_format(time, pattern->time_part) :
			      g_strdup("");
	}
	return provcap_parse_number(text, &number) &&
	       provcap_compare(number, pattern->comparison, pattern->number);
}

static inline bool matches(const struct provcap_pattern *pattern,
			   const struct provcap_text_value *value,
			   struct provcap_event_values *values)
{
	const char *text = pattern->cased ? value->text : value->lower;
	size_t size = pattern->cased ? value->size : value->lower_size;

	if (pattern->has_other)
		return matches_other(pattern, text, size, values);
	if (pattern->kind <= PROVCAP_PATTERN_WITHIN)
		return matches_text(pattern->kind, pattern->text, pattern->size,
				    text, size);
	if (pattern->kind == PROVCAP_PATTERN_GLOB)
		return matches_glob(pattern->text, text, text + size);
	if (pattern->kind == PROVCAP_PATTERN_REGEX)
		return matches_regex(pattern, value, values);
	return pattern->kind == PROVCAP_PATTERN_PRESENT ||
	       matches_quantity(pattern, value);
}

bool provcap_patterns_match(const struct provcap_pattern *patterns, guint count,
			    const struct provcap_field_values *field,
			    struct provcap_event_values *values)
{
	for (guint i = 0; i < field->count; i++) {
		for (guint j = 0; j < count; j++) {
			if (matches(&patterns[j], &field->at[i], values))
				return true;
		}
	}
	return false;
}
